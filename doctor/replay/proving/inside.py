"""The part of a proof that runs inside the sandbox, where the generated files are. It reads and writes JSON."""

import json
import os
from collections.abc import Iterator, Sequence

from doctor.cmake.compilers import detected_compiler
from doctor.diagnosis.examine import examine
from doctor.facts.case import Case, open_case
from doctor.fix.command import own_cmake
from doctor.model.features import ALWAYS_REPORTED
from doctor.model.request import Request
from doctor.replay.proving.compiling import Check, Prover
from doctor.replay.proving.targets import read_targets


def _checks(case: Case, features: Sequence[str], files: Sequence[str], scratch: str) -> Iterator[Check]:
    libraries = [name for name in ALWAYS_REPORTED if name in features]
    if not libraries and not files:
        return
    targets = read_targets(case.build)
    host = detected_compiler(case.build, "CXX") or detected_compiler(case.build, "C")
    if targets is None or host is None or "MSVC" in (host.id, host.settings.get("SIMULATE_ID")):
        yield Check(
            "compile and link", "skipped", "that needs Unix Makefiles or Ninja, and a compiler like GCC or Clang"
        )
        return
    prover = Prover(case.build, targets, scratch)
    for name in libraries:
        if name == "cuda":
            kernel = prover.kernel(own_cmake(case.build, case.env) or "cmake")
            # A project may use only the toolkit's libraries.
            yield from prover.library(name, None) if kernel.result == "skipped" else (kernel,)
        else:
            search = case.profile.features[name].search
            yield from prover.library(
                name, next(iter(case.cache.items(search.library or "")), None) if search else None
            )
    yield from map(prover.file, files)


def main(build_dir: str, job_file: str) -> None:
    with open(job_file, encoding="utf-8") as stream:
        job = json.load(stream)
    case = open_case(Request(build_dir, job["want"], job["gpu"], job["driver"], job["search"], env=job["env"]))
    report = examine(case)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    scratch = os.path.join(os.path.dirname(job_file), "tmp")
    result = {
        "states": {name: feature.state for name, feature in report.features.items()},
        "errors": errors,
        "edits": report.fix.edits if report.fix else [],
        "checks": [] if errors else list(_checks(case, job["features"], job["files"], scratch)),
    }
    with open(job_file, "w", encoding="utf-8") as stream:
        json.dump(result, stream)
