"""Examines what the last configure in a sandbox has generated."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from doctor.cmake.codemodel import query_file
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.errors import DoctorError
from doctor.model.features import LABELS
from doctor.model.finding_type import Lead
from doctor.model.report import Check, Edit, Evidence, Finding, State
from doctor.replay import downloads
from doctor.replay.proving.choosing import before
from doctor.replay.sandbox.process import own_function
from doctor.replay.session import Replay
from doctor.replay.slicing.run import Run


class Proof(NamedTuple):
    states: Mapping[str, State]
    errors: tuple[Finding, ...]
    """Those of the plain diagnosis, and the checks that failed."""
    edits: tuple[Edit, ...]
    """What the plain diagnosis would change."""
    exports: tuple[tuple[str, str | None], ...]
    choices: str
    """What it would choose in doing so, in whole sentences."""
    checks: tuple[Check, ...]

    @property
    def failed(self) -> Check | None:
        return next((check for check in self.checks if check.result == "failed"), None)


def _failed(check: Check) -> Finding:
    because = tuple(map(Evidence, check.detail.splitlines()))
    lead: Lead | None = "architectures" if "gpu architecture" in check.detail else None
    return Finding(ids.CHECK_FAILED, "error", f"it configures, but fails to {check.what}", because, lead=lead)


def prove(replay: Replay, run: Run, case: Case, features: Iterable[str], flags: Iterable[str] = ()) -> Proof:
    """`features` must be on, with their parents; the code under `flags` is compiled too.

    After a configure that failed, there is only the diagnosis.
    """
    sandbox, request, wanted = replay.sandbox, case.request, sorted(case.profile.with_parents(set(features)))
    settings = [f"{ask.name}={ask.value}" for ask in case.wishes.settings]
    job = {
        "want": [*wanted, *settings],
        "gpu": list(request.gpu),
        "driver": request.driver,
        "search": case.search,
        "features": wanted,
        "flags": list(flags),
        "configured": not run.status,
        "thorough": replay.is_thorough,
        "checked": replay.checked,
        "marker": query_file(case.build.build_dir),
        "patches": replay.patches,
        "before": before(case.build),
        "env": replay.last_env,
    }
    job_file = os.path.join(sandbox.scratch, "proof.json")
    with open(job_file, "w", encoding="utf-8") as stream:
        json.dump(json.loads(sandbox.inward(json.dumps(job, ensure_ascii=False))), stream)
    argv = own_function("doctor.replay.proving.inside", "main", sandbox.build, job_file)
    done = sandbox.run(argv, replay.last_env, own=True)
    if done.status:
        raise DoctorError(f"The result could not be examined in the sandbox: {done.output.strip().splitlines()[-1:]}.")
    with open(job_file, encoding="utf-8") as stream:
        result = json.loads(sandbox.outward(json.dumps(json.load(stream), ensure_ascii=False)))
    replay.checked[result["digest"]] = result["checks"]
    checks = tuple(Check(*fields) for fields in result["checks"])
    addresses = dict.fromkeys(downloads.untried(run, sandbox.has_network))
    checks += tuple(Check(f"try the download of {one}", "skipped", "it is left to the real build") for one in addresses)
    checks += (Check("run the whole configure", "skipped", run.limit),) if run.limit else ()
    found = (Finding(*fields) for fields in result["errors"])
    errors = [Finding(*one[:3], tuple(Evidence(*e) for e in one.because), notes=tuple(one.notes)) for one in found]
    errors += [_failed(check) for check in checks if check.result == "failed"]
    off = [name for name in wanted if result["states"].get(name) == "off" and not errors]
    errors += [Finding(ids.FEATURE_OFF, "error", f"{LABELS[name]} is off") for name in off]
    edits = tuple(Edit(*fields) for fields in result["edits"])
    exports, choices = tuple(map(tuple, result["exports"])), " ".join(dict.fromkeys(result["choices"]))
    return Proof(result["states"], tuple(errors), edits, exports, choices, checks)
