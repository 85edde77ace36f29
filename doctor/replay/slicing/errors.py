"""Why a configure failed: CMake's errors, each traced back like a variable."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from doctor.cmake.condition import Test, Word
from doctor.cmake.outputs import FINDS
from doctor.cmake.trace import TOP, Site
from doctor.replay.slicing import facts, failed_search, packages
from doctor.replay.slicing.cause import Cause, Lead, Search, group, present, walk
from doctor.replay.slicing.names import library_in
from doctor.replay.slicing.narrator import Explainer
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.scopes import Moment
from doctor.replay.slicing.searches import PKG_CONFIG, STANDARD_ARGS

_ERROR = re.compile(r"^CMake Error(?: at (.+?):(\d+) \((\w+)\)| (?:in|at) (.+?))?:(.*(?:\n(?:[ \t].*|))*)", re.M)
NO_NETWORK = "it seems to need a download, and that failed"
_UNRESOLVED = re.compile(r"^([\w.+-]+)(?: \(ADVANCED\))?\r?\n +(?:linked by|used as include)", re.MULTILINE)
_NO_TARGET = re.compile(r'(?:links to:|links to target|contains:|dependency target|No target) "?([\w.:+-]+)')
_MOST_ERRORS = 3
_LONGEST_MESSAGE = 240
_NO_COMPILER = re.compile(
    r"No CMAKE_CUDA_COMPILER|CMAKE_CUDA_COMPILER:|Failed to find nvcc|CUDA compiler|CUDA_ARCH\w* must"
)
_COMPILER_CHECK = re.compile(r"compiler identification source file|is not able to compile a simple test program")
_COMPLAINT = re.compile(r"(?i)\b(?:error|fatal) *:|cannot find|: not found|undefined reference|no such file")
_TOO_OLD = re.compile(r"CMake ([\d.]+) or higher is required")
_TOO_NEW = re.compile(r"Compatibility with CMake < ([\d.]+) has been removed")
_NETWORK = re.compile(
    r"(?i)resolve host|download\w* .*failed|failed to (?:clone|download)|network is unreachable|Build step for"
)


class Error(NamedTuple):
    text: str
    event: int | None
    compiler_said: str = ""
    """The line that matters in the output of a failed compiler check."""


def _compiler_said(message: str) -> str:
    """CMake indents the message by two and wraps it; what is indented further was not wrapped."""
    if not _COMPILER_CHECK.search(" ".join(message.split())):
        return ""
    lines = (" ".join(line.split()) for line in re.sub(r"(?<=\S)\n  (?=\S)", " ", message).splitlines())
    return next((line for line in lines if _COMPLAINT.search(line) and not line.startswith("#")), "")


def errors(run: Run) -> list[Error]:
    found = []
    for match in _ERROR.finditer(run.output.replace("\r\n", "\n")) if run.status else ():
        event = None
        if match[1]:
            file = os.path.normpath(os.path.join(run.sources.source_dir, match[1]))
            same = (
                site for site in run.trace.at_site if site.line == int(match[2]) and os.path.normpath(site.file) == file
            )
            event = _reporting(run, next(same, None), match[5])
        found.append(Error(" ".join(match[5].split()), event, _compiler_said(match[5])))
    if run.status and not found:
        found.append(Error(" ".join(run.output.split()[-30:]) or f"CMake ended with status {run.status}", None))
    return list(dict.fromkeys(found))


def _reporting(run: Run, site: Site | None, text: str) -> int | None:
    """A helper's message() may run many times; the one that is an error says so."""
    events = list(run.trace.at_site[site]) if site else []
    if site and site.command == "message":
        fatal = [event for event in events if "".join(run.args(event)[:1]).endswith("_ERROR")]
        events = [e for e in fatal if "".join(run.args(e)[1:]).split()[:8] == text.split()[:8]] or fatal or events
    elif named := re.search(r'Target "(.+?)"', text):
        events = [event for event in events if run.args(event)[:1] == [named[1]]] or events
    return events[-1] if events else None


def needs_network(run: Run) -> bool:
    return bool(run.status and _NETWORK.search(run.output))


def _unvisited_module(slicer: Explainer, text: str, guards: Cause | None) -> Iterator[Cause]:
    """A part that the tree holds and the configure never enters, and an empty list of places for such parts."""
    run = slicer.run
    lists = [
        e.name for e in run.after if not e.value and re.search(r"(?:MODULES?|PLUGINS?|CONTRIB)_(?:PATH|DIR)S?$", e.name)
    ]
    unset = [node.unset for node in walk(guards) if node.unset] if guards else []
    words = {*re.findall(r"['\"`]([\w-]+)['\"`]", text), *(name.rpartition("_")[2] for name in unset)}
    for file in run.unread_files if lists and words else ():
        directory, name = os.path.split(file)
        if name == "CMakeLists.txt" and os.path.basename(directory) in words:
            for variable in (name for name in lists if not name.startswith("CMAKE_")):
                said = f"{run.shown(directory)} is in the source tree and is never entered; {variable} is empty"
                yield Cause(said, lead=Lead("set", variable, directory))


def _failed_check(said: str) -> Cause:
    lead = None
    if re.search(r"unsupported (?:GNU|clang) version", said):
        lead = Lead("host")
    elif re.search(r"(?i)gpu[ -](?:architecture|code)", said):
        lead = Lead("architectures")
    return Cause(f"the compiler says: {said[:_LONGEST_MESSAGE]}", lead=lead)


def _is_optional_link(run: Run, event: int) -> bool:
    """A branch does nothing but link the target, and no other branch links something in its place."""
    outline, command = run.outline(event), run.command(event)
    clauses = [clause for owner in outline.enclosing(command)[:1] for clause in outline.clauses(owner)]
    working = [one for clause in clauses for one in outline.body(clause) if one.name != "message"]
    return command.name == "target_link_libraries" and working == [command]


def _reasons(slicer: Explainer, error: Error) -> Iterator[Cause | None]:
    run, event, text = slicer.run, error.event, error.text
    if too_new := _TOO_NEW.search(text):
        yield Cause(lead=Lead("set", "CMAKE_POLICY_VERSION_MINIMUM", too_new[1].rstrip(".")))
    if too_old := _TOO_OLD.search(text):
        yield Cause(lead=Lead("cmake", value=too_old[1]))
    if error.compiler_said:
        yield _failed_check(error.compiler_said)
    for variable in _UNRESOLVED.findall(run.output)[:4] if "set to NOTFOUND" in text else ():
        yield slicer.variable(variable, Moment(len(run.sites), TOP), True)
    yield group(
        failed_search.gone(slicer, entry.name) for entry in run.before if len(entry.value) > 4 and entry.value in text
    )
    if re.search(r'CUDA_ARCHITECTURES is (?:set to "native"|empty for target)', text):
        yield Cause(lead=Lead("architectures", "CMAKE_CUDA_ARCHITECTURES"))
    if "environment variable CUDAHOSTCXX" in text:
        yield Cause(lead=Lead("host"))
        return
    if event is None:
        yield Cause(lead=Lead("toolkit")) if _NO_COMPILER.search(text) else None
        return
    if target := _NO_TARGET.search(text):
        yield slicer.guards(event, most=1) if target[1].startswith("CUDA::") and _is_optional_link(run, event) else None
        yield facts.fact(slicer, Test("TARGET", (Word(target[1]),)), True, len(run.sites) - 1)
    command = run.sites[run.in_project(event)].command
    if command in ("enable_language", "project") and "HIP" in run.values(run.in_project(event)):
        yield Cause(lead=Lead("hip"))
    elif command in ("enable_language", "project") and ("CUDA" in text or "CUDA" in run.sites[event].file):
        said = "enable_language(CUDA) takes its compiler only from CMAKE_CUDA_COMPILER, CUDACXX or PATH"
        yield Cause(said * ("No CMAKE_CUDA_COMPILER" in text), lead=Lead("toolkit"))
    standard, pkg_config = run.called_from(event, STANDARD_ARGS), run.called_from(event, *PKG_CONFIG)
    if standard is not None or run.sites[event].command == "find_package":
        yield packages.package(slicer, standard or event)
    elif pkg_config is not None or run.sites[event].command in FINDS:
        yield failed_search.search(slicer, pkg_config or event)
    elif run.sites[event].command == "message" and not run.is_cmakes_own(run.sites[event].file):
        guards = slicer.guards(event)
        yield guards
        yield from _unvisited_module(slicer, text, guards)
        if (library := library_in(text)) and re.search(r"(?i)version|too old|\d\.\d", text):
            yield Cause(lead=Lead("bind", search=Search("package", "", (library,))))
        return
    elif (search := run.called_from(event, "find_package")) is not None:
        toolkit = Lead("toolkit") if run.first(search).upper().startswith("CUDA") else None
        yield Cause(causes=tuple(packages.failed_searches(slicer, search)[: 0 if toolkit else None]), lead=toolkit)
    elif failed := re.search(r"([\w.+-]+)-NOTFOUND", text):
        yield slicer.variable(failed[1], slicer.variables.moment(event), True)
    outer = slicer.guards(run.called_from(run.in_project(event), "find_package") or run.in_project(event))
    # A directory or file that is not there is the choice of the branch around it.
    is_absent = re.search(
        r"not an existing directory|Cannot find source file|could not find (?:load|requested) file", text
    )
    yield outer and outer._replace(quiet=not is_absent)


def explain_error(slicer: Explainer, error: Error) -> Cause:
    text = re.split(r" (?:It fails with|Compiler:)", error.text)[0] if error.compiler_said else error.text
    text = text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE].rpartition(" ")[0] + " ..."
    causes = present(*_reasons(slicer, error))
    cause = Cause(f"CMake reports an error: {text}", causes=causes, any_of=True)
    if error.event is None:
        return cause
    return slicer.at(slicer.run.in_project(error.event), cause.text, causes=causes, any_of=True)


def explain_errors(slicer: Explainer) -> list[Cause]:
    return [explain_error(slicer, error) for error in errors(slicer.run)[:_MOST_ERRORS]]


def got_to_the_end(run: Run) -> bool:
    """SEND_ERROR and a failed generation let every listfile run; a fatal error does not."""
    last = len(run.sites) - 1
    return last >= 0 and not any(
        error.event is not None
        and run.end_of(error.event) > last
        and "SEND_ERROR" not in run.args(error.event)[:1]
        and "Configuring done" not in run.output
        for error in errors(run)
    )
