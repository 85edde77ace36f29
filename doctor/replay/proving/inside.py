"""The part of a proof that runs inside the sandbox, where the generated files are. It reads and writes JSON."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from doctor.cmake.build import Build
from doctor.cmake.codemodel import read_codemodel
from doctor.cmake.compilers import detected_compiler
from doctor.cmake.generated import linked_library, targets
from doctor.diagnosis.examine import examined
from doctor.facts.case import Case, open_case
from doctor.model import report as report_model
from doctor.model.report import Check
from doctor.model.request import Request
from doctor.reading import read_optional
from doctor.replay.proving.choosing import Choice, before, choose
from doctor.replay.proving.compiling import Compiler
from doctor.replay.proving.graph import File, Graph
from doctor.replay.proving.linking import Link, linkers_of
from doctor.replay.proving.running import TooLong
from probes.catalog import CATALOG

_PROGRAMS = {
    **{name: row.program for name, row in CATALOG.items()},
    "cuda": "#include <cuda_runtime_api.h>\nint main(void) { int version; return cudaRuntimeGetVersion(&version); }\n",
}
_EMPTY = "int main(void) { return 0; }\n"
_MOST_LINKS = 8


def _stem(feature: str) -> str:
    return CATALOG[feature].stems[0] if feature in CATALOG else "cudart"


def _links(graph: Graph, compiler: Compiler, choices: Sequence[Choice]) -> Iterator[Check]:
    """The small file calls each wanted library that the line has, so that the linker cannot pass over it."""
    done: set[tuple[str, str]] = set()
    for file, feature in sorted(choices, key=lambda choice: not choice.feature):
        host = next((one for one in graph.files if one.target == file.target and not one.is_gpu), None)
        for unit in linkers_of(graph, file.target):
            if (unit.name, feature) in done or (len(done) >= _MOST_LINKS and not feature):
                continue
            done |= {(unit.name, feature), (unit.name, "")}
            link = Link(graph, unit)
            # Host code, because a kernel may need the device link of the whole target.
            own = next((one for one in graph.files if one.target == unit.name and not one.is_gpu), None)
            model = file if feature and not file.is_gpu else own or host or file
            calls = feature in _PROGRAMS and linked_library(" ".join(link.kept), _stem(feature))
            try:
                texts = [_PROGRAMS[feature], _EMPTY] if calls else [_EMPTY]
                compiled = any(compiler.small(model, text) is None for text in texts)
            except TooLong:
                compiled = False
            if compiled:
                yield link.check(model.rule.outputs[0], os.path.join(compiler.scratch, "linked"))
            else:
                yield Check(f"link as {unit.name} does", "skipped", "no small file compiles with its flags")


def _fewest(choices: Sequence[Choice], patches: Sequence[str]) -> list[Choice]:
    """The GPU file, one for each library, those that were edited, and the first of the others."""
    kept = [one for one in choices if one.feature or one.file.is_gpu or any(one.file.path in p for p in patches)]
    others = [one for one in choices if one not in kept][:1]
    return [one for one in choices if one in (*kept, *others)]


def _digest(build: Build, job: dict[str, Any]) -> str:
    """Of all that decides the checks: the commands, the compilers, and the headers that this configure wrote."""
    started = os.path.getmtime(job["marker"])
    headers = sorted(f"{top}/{name}" for top, _, names in os.walk(build.build_dir) for name in names if ".h" in name)
    written = [read_optional(path) for path in headers if os.path.isfile(path) and os.path.getmtime(path) >= started]
    scripts = [target.nvcc_script.text for target in targets(build) if target.nvcc_script]
    compilers = [(detected_compiler(build, name) or [""]) for name in ("C", "CXX", "CUDA", "HIP")]
    parts = (before(build), scripts, compilers, written, job["features"], job["flags"], job["env"])
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _checks(case: Case, job: dict[str, Any], scratch: str) -> Iterator[Check]:
    build = case.build
    host = detected_compiler(build, "CXX") or detected_compiler(build, "C")
    units = read_codemodel(build.build_dir)
    is_known = "Ninja" in build.generator or build.generator == "Unix Makefiles"
    is_windows = os.name == "nt" or (host and "MSVC" in (host.id, host.settings.get("SIMULATE_ID")))
    if not is_known or units is None or is_windows:
        needs = "CMake 3.14, Unix Makefiles or Ninja, and a compiler like GCC or Clang outside Windows"
        yield Check("compile and link", "skipped", f"that needs {needs}")
        return
    graph = Graph(build, units)
    compiler = Compiler(graph, scratch, job["thorough"])
    libraries = {name: _stem(name) for name in job["features"] if name in _PROGRAMS}
    choices = choose(graph, libraries, job["flags"], job["patches"], job["before"])
    choices = choices if job["thorough"] else _fewest(choices, job["patches"])
    done: list[File] = []
    for file, feature in sorted(choices, key=_order):
        # Small files with one command would all say the same.
        is_small = graph.needs_long_build(file.target)
        alike = (one for one in done if one.target == file.target and one.is_gpu == file.is_gpu)
        if (not feature and any(alike)) if is_small else file in done:
            continue
        done.append(file)
        yield compiler.check(
            file, _EMPTY if file.path.endswith(".c") else _PROGRAMS.get(feature, _EMPTY), bool(feature)
        )
    yield from _links(graph, compiler, choices)


def _order(choice: Choice) -> tuple[bool, bool]:
    return choice.file.is_gpu, not choice.feature


def main(build_dir: str, job_file: str) -> None:
    with open(job_file, encoding="utf-8") as stream:
        job = json.load(stream)
    case = open_case(Request(build_dir, job["want"], job["gpu"], job["driver"], job["search"], env=job["env"]))
    start, report = examined(case)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    is_sound = job["configured"] and not errors
    digest = _digest(case.build, job) if is_sound else ""
    checks = list(job["checked"].get(digest, ()))
    scratch = os.path.join(os.path.dirname(job_file), "tmp")
    for check in _checks(case, job, scratch) if is_sound and digest not in job["checked"] else ():
        checks.append(check)
        if check.result == "failed":
            break
    advice = report.fix or report.in_part
    result = {
        "states": {name: feature.state for name, feature in report.features.items()},
        "errors": errors,
        "edits": advice.edits if advice and not start.restart else [],
        "exports": list(advice.exports.items()) if advice else [],
        "choices": [note for one in errors for note in one.notes if isinstance(note, report_model.Choice)],
        "checks": list(dict.fromkeys(map(tuple, checks))),
        "digest": digest,
    }
    with open(job_file, "w", encoding="utf-8") as stream:
        json.dump(result, stream)
