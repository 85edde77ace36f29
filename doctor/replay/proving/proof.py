"""Examines what the last configure in a sandbox has generated."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.report import Edit, Evidence, Finding, State
from doctor.replay import downloads
from doctor.replay.proving.compiling import Check
from doctor.replay.sandbox.base import Sandbox
from doctor.replay.sandbox.process import own_function
from doctor.replay.slicing.run import Run


class Proof(NamedTuple):
    states: Mapping[str, State]
    errors: tuple[Finding, ...]
    """Those of the plain diagnosis, and the checks that failed."""
    edits: tuple[Edit, ...]
    """What the plain diagnosis would change."""
    checks: tuple[Check, ...]

    @property
    def skipped(self) -> list[Check]:
        return [check for check in self.checks if check.result == "skipped"]


def _failed(check: Check) -> Finding:
    title = f"it configures, but the flags that it generates do not {check.what}"
    return Finding(ids.CHECK_FAILED, "error", title, (Evidence(check.detail),), lead=check.lead)


def prove(sandbox: Sandbox, run: Run, case: Case, features: Iterable[str], files: Sequence[str] = ()) -> Proof:
    """`features` must be on, with their parents; `files` are further libraries that must link."""
    request, wanted = case.request, sorted(case.profile.with_parents(set(features)))
    settings = [f"{ask.name}={ask.value}" for ask in case.wishes.settings]
    job: dict[str, object] = {
        "want": [*wanted, *settings],
        "gpu": list(request.gpu),
        "driver": request.driver,
        "search": case.search,
    }
    job |= {"features": wanted, "files": list(files), "env": {k: sandbox.inward(v) for k, v in case.env.items()}}
    job_file = os.path.join(sandbox.scratch, "proof.json")
    with open(job_file, "w", encoding="utf-8") as stream:
        json.dump(job, stream)
    done = sandbox.run(own_function("doctor.replay.proving.inside", "main", sandbox.build, job_file), case.env)
    if done.status:
        raise DoctorError(f"The result could not be examined in the sandbox: {done.output.strip().splitlines()[-1:]}.")
    with open(job_file, encoding="utf-8") as stream:
        result = json.loads(sandbox.outward(json.dumps(json.load(stream), ensure_ascii=False)))
    checks = tuple(Check(*fields) for fields in result["checks"])
    addresses = dict.fromkeys(downloads.untried(run, sandbox.has_network))
    checks += tuple(Check(f"try the download of {one}", "skipped", "it is left to the real build") for one in addresses)
    checks += (Check("run the whole configure", "skipped", run.limit),) if run.limit else ()
    found = (Finding(*fields) for fields in result["errors"])
    errors = [Finding(*one[:3], tuple(Evidence(*e) for e in one.because), notes=tuple(one.notes)) for one in found]
    errors += [_failed(check) for check in checks if check.result == "failed"]
    off = [name for name in wanted if result["states"].get(name) == "off" and not errors]
    errors += [Finding(ids.FEATURE_OFF, "error", f"{LABELS[name]} is off") for name in off]
    return Proof(result["states"], tuple(errors), tuple(Edit(*fields) for fields in result["edits"]), checks)
