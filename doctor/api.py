"""The Python API. Each function returns what its command prints with --json, and raises DoctorError for bad input."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict, cast

from doctor.model.request import Request

Path = str | os.PathLike[str]


class Evidence(TypedDict):
    text: str
    file: str | None
    line: int | None


class Finding(TypedDict):
    id: str
    severity: Literal["error", "warning", "note"]
    title: str
    because: list[Evidence]
    notes: list[str]
    help: str
    overrides: list[str]


class LogFinding(Finding):
    build_problem: bool


class Fix(TypedDict):
    argv: list[str]
    env: dict[str, str]
    placeholders: list[str]
    verified: bool | None
    command: str
    notes: list[str]


class Project(TypedDict):
    id: str
    name: str
    version: str | None


class Feature(TypedDict):
    state: Literal["on", "off", "unknown"]
    flag: str | None
    version: str | None


class Diagnosis(TypedDict):
    schema: int
    project: Project
    local: bool
    build_dir: str
    features: dict[str, Feature]
    findings: list[Finding]
    fix: Fix | None


class Install(TypedDict):
    component: Literal["cuda", "cudnn", "nccl", "neuware"]
    version: str | None
    cuda: str | None
    prefix: str
    found_via: str


class Driver(TypedDict):
    version: str
    found_via: str


class Gpu(TypedDict):
    name: str
    architecture: int | None


class Inventory(TypedDict):
    schema: int
    installs: list[Install]
    driver: Driver | None
    gpus: list[Gpu]


class Explanation(TypedDict):
    schema: int
    build_problem: bool | None
    findings: list[LogFinding]
    fix: Fix | None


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


def probe(*, search: Iterable[Path] = (), env: Mapping[str, str] = os.environ) -> Inventory:
    """List the GPU libraries, driver and GPUs of this machine."""
    from doctor.facts.survey import survey
    from doctor.render.machine import machine_json

    return cast(Inventory, machine_json(*survey(env, _strings(search))))


def explain(log: Path | bytes, *, build: Path | None = None, env: Mapping[str, str] = os.environ) -> Explanation:
    """Find the root cause in a log: a file's path, or the log itself as bytes."""
    from io import BytesIO

    from doctor.logs import explain as triage

    request = None if build is None else Request(os.fspath(build), env=env)
    result = triage.explain(BytesIO(log) if isinstance(log, bytes) else log, request)
    return cast(Explanation, triage.explanation_json(result))
