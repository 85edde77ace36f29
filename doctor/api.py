"""The Python API. Each function returns what its command prints with --json, and raises DoctorError for bad input."""

import os
from collections.abc import Iterable, Mapping
from typing import cast

from doctor.model.request import Request
from doctor.model.results import Diagnosis, Explanation, Inventory

Path = str | os.PathLike[str]


def _strings(values: Path | Iterable[Path]) -> list[str]:
    """One string is one value, not a sequence of letters."""
    return [os.fspath(values)] if isinstance(values, str | os.PathLike) else [os.fspath(one) for one in values]


def diagnose(
    path: Path = ".",
    *,
    want: Iterable[str] = (),
    gpu: Iterable[str] = (),
    driver: str | None = None,
    search: Iterable[Path] = (),
    env: Mapping[str, str] = os.environ,
) -> Diagnosis:
    """Diagnose a build directory, a cache file or a source tree. It only reads files."""
    from doctor.diagnosis import examine
    from doctor.render.json import report_json

    request = Request(os.fspath(path), _strings(want), _strings(gpu), driver, _strings(search), env=env)
    return cast(Diagnosis, report_json(examine.diagnose(request)))


def probe(*, search: Iterable[Path] = (), everything: bool = False, env: Mapping[str, str] = os.environ) -> Inventory:
    """List the GPU libraries, driver and GPUs of this machine. `everything` is --all."""
    from doctor.facts.survey import survey
    from doctor.render.machine import machine_json

    return cast(Inventory, machine_json(*survey(env, _strings(search)), everything))


def explain(log: Path | bytes, *, build: Path | None = None, env: Mapping[str, str] = os.environ) -> Explanation:
    """Find the root cause in a log: a file's path, or the log itself as bytes."""
    from io import BytesIO

    from doctor.logs import explain as triage
    from doctor.render.explanation import explanation_json

    request = None if build is None else Request(os.fspath(build), env=env)
    result = triage.explain(BytesIO(log) if isinstance(log, bytes) else log, request)
    return cast(Explanation, explanation_json(result))
