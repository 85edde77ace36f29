"""What a build needs besides the GPU libraries. A command that ends in one of these errors does not work."""

import os
import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.dependencies import found_at, is_too_new, prefix_to_use, required
from doctor.fix import shell
from doctor.model import ids
from doctor.model.report import Choice, Edit, Evidence, LeavesOut, Step, Uses
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import add_to_list
from doctor.projects.profile import Dependency, SourceBreak
from doctor.reading import read_optional
from doctor.rules.problem import Need, Problem
from probes.cpus import MULTIARCH


def _was_asked_for(case: Case, needed: Dependency) -> bool:
    names = [ask.name for ask in (*case.wishes.settings, *case.wishes.flags)]
    names += [entry.name for entry in case.cache if entry.undeclared and not case.build.configured]
    in_settings = any(
        re.search(rf"(?m)^\s*{needed.switch}\s*:?=\s*1", case.build.source_text(file.path))
        for file in case.profile.settings_files
    )
    return needed.switch in names or in_settings


def _instead(case: Case, needed: Dependency) -> tuple[Dependency, str] | None:
    """Another value of the same option, whose library is installed."""
    others = (one for one in case.profile.dependencies if one.when and needed.when and one.when[0] == needed.when[0])
    return next(((one, one.when[1].partition("|")[0]) for one in others if one.when and found_at(case, one)), None)


def _missing(case: Case, needed: Dependency) -> Problem:
    failed = case.cache.not_found(needed.entry)
    title = (
        f"{needed.label} was not found"
        if failed
        else f"{case.profile.name} needs {needed.label}, which is not installed"
    )
    because = (case.cache.cite(needed.entry),) if failed else ()
    problem = Problem(ids.DEPENDENCY_MISSING, title, because, stops_configure=failed)
    stale = (Edit(f"{needed.entry.partition('_')[0]}_*"),) if case.cache.found(needed.entry) else ()
    if needed.switch and not _was_asked_for(case, needed):
        note: Choice = LeavesOut(needed.label)
        needs = (Need(needed.label, needed.package, optional=True),)
        return problem._replace(notes=(note,), edits=(Edit(needed.switch, "OFF"),), needs=needs)
    if not case.build.local:
        help_text = f"install it (on Debian, {needed.package['apt']}), or add its prefix to CMAKE_PREFIX_PATH"
        return problem._replace(help=help_text, blocked=True)
    if needed.when and re.fullmatch(needed.when[1], "") and (other := _instead(case, needed)):
        note = Uses(f"{other[0].label} in place of {needed.label}")
        needs = (Need(needed.label, needed.package, optional=True),)
        return problem._replace(notes=(note,), edits=(Edit(needed.when[0], other[1]),), needs=needs)
    return problem._replace(needs=(Need(needed.label, needed.package),), edits=stale)


def _too_new(case: Case, needed: Dependency, prefix: str) -> Problem:
    title = f"the {needed.label} in {prefix} is too new for {case.profile.name}"
    problem = Problem(ids.DEPENDENCY_TOO_NEW, title, (Evidence(needed.too_new[2]),), stops_configure=True)
    if other := prefix_to_use(case, needed):
        cleared = [Edit(f"{needed.package_name}_*")] if case.cache.found(needed.entry) else []
        edits = (*cleared, *add_to_list(case, "CMAKE_PREFIX_PATH", other, first=True))
        return problem._replace(notes=(Uses(f"the {needed.label} in {other}"),), edits=edits)
    return problem._replace(
        help=f"install an older {needed.label}, and add its prefix to CMAKE_PREFIX_PATH", blocked=True
    )


def dependencies(case: Case, plan: Plan) -> Iterator[Problem]:
    """All at once, also those that the configure has not come to yet."""
    can_look = case.build.local and case.build.system != "windows" and not case.cross_compiling
    for needed in required(case):
        cached = case.cache.found(needed.entry)
        failed = case.cache.not_found(needed.entry) and case.outcome == "failed"
        prefix = found_at(case, needed) if can_look else None
        if prefix and is_too_new(needed, prefix):
            yield _too_new(case, needed, prefix)
        elif prefix and (failed or (cached and os.path.isabs(cached) and not os.path.exists(cached))):
            title = f"{needed.label} is in {prefix}, and the cache does not have it"
            edits = (Edit(f"{needed.entry.partition('_')[0]}_*"),)
            yield Problem(
                ids.DEPENDENCY_MISSING, title, (case.cache.cite(needed.entry),), edits=edits, stops_configure=True
            )
        elif not prefix and (failed or (can_look and (cached or case.outcome in ("failed", "never-run")))):
            yield _missing(case, needed)


def language_standard(case: Case, plan: Plan) -> Iterator[Problem]:
    """Old guides have people pass a -std that today's headers refuse."""
    flags = case.cache.value("CMAKE_CXX_FLAGS")
    given = re.search(r"-std=(?:c|gnu)\+\+(98|03|0x|11)\b", flags)
    year = given and {"98": 3, "03": 3}.get(given[1], 11)
    for needed in required(case) if given and case.build.local else ():
        prefix = prefix_to_use(case, needed) or ""
        refusing = (at_least for header, word, at_least in needed.standards if word in read_optional(prefix, header))
        if given and year and (at_least := max(refusing, default=0)) > year:
            title = f"the {needed.label} in {prefix} needs C++{at_least}, and the build asks for {given[0]}"
            edits = (Edit("CMAKE_CXX_FLAGS", " ".join(flags.replace(given[0], "").split())),)
            yield Problem(ids.SOURCE_INCOMPATIBLE, title, (case.cache.cite("CMAKE_CXX_FLAGS"),), edits=edits)
            return


def _applies(case: Case, known: SourceBreak, prefix: str) -> bool:
    def has(path: str, pattern: str) -> bool:
        places = [
            path.replace("lib/", f"{lib}/", 1) for lib in ("lib", "lib64", f"lib/{MULTIARCH.get(case.cpu or '')}")
        ]
        files = (os.path.join(prefix, place) for place in dict.fromkeys(places))
        return any(re.search(pattern, read_optional(file)) if pattern else os.path.exists(file) for file in files)

    return has(*known.if_has) and not (known.unless_has and has(*known.unless_has))


def _patch(case: Case, known: SourceBreak, files: list[str], why: str) -> Step:
    """With a backup suffix, -i means the same to GNU's sed and BSD's."""
    scripts = [word for old, new in known.edits for word in ("-e", f"s/{old}/{new}/")]
    paths = (f"{case.build.project_dir}/{file}" for file in files)
    return Step("patch", shell.join(["sed", "-i.orig", *scripts, *paths], case.request.shell or "sh"), why)


def source_breaks(case: Case, plan: Plan) -> Iterator[Problem]:
    """The project's source against the headers that it will be compiled with."""
    if not case.build.has_source or case.build.system == "windows":
        return
    for needed in required(case):
        for known in needed.breaks:
            texts = {file: case.build.source_text(file) for file in known.files}
            hits = {file: at for file, text in texts.items() if (at := re.search(known.sign, text))}
            if not hits or (
                known.cured_by and known.cured_by in "".join((*texts.values(), case.cache.value("CMAKE_CXX_FLAGS")))
            ):
                continue
            if (prefix := prefix_to_use(case, needed)) and _applies(case, known, prefix):
                file, at = next(iter(hits.items()))
                line = at.string.count("\n", 0, at.start()) + 1
                title = f"{file}:{line} does not work with the {needed.label} in {prefix}"
                step = _patch(case, known, list(hits), known.why)
                because = (Evidence(known.why, file, line),)
                stops = file.endswith(".cmake")
                yield Problem(ids.SOURCE_INCOMPATIBLE, title, because, steps=(step,), stops_configure=stops)
