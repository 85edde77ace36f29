"""What --json prints and the public functions return. schema.json is generated from these types."""

from typing import Annotated, Literal, TypedDict

from doctor.model.features import ALWAYS_REPORTED
from probes.catalog import CATALOG


class Evidence(TypedDict):
    text: str
    file: str | None
    line: int | None


class Cause(Evidence):
    causes: "list[Cause]"


class _SomeFindings(TypedDict, total=False):
    chain: list[Cause]


class Finding(_SomeFindings):
    """Only those of `why` have a chain."""

    id: Annotated[str, {"pattern": "^[a-z0-9-]+$"}]
    severity: Literal["error", "warning", "note"]
    title: str
    because: list[Evidence]
    notes: list[str]
    help: str
    overrides: list[str]


class LogFinding(Finding):
    build_problem: bool


class Alternative(TypedDict):
    label: str
    argv: list[str]
    env: dict[str, str]


class Check(TypedDict):
    """Something that --verify compiled or linked, or had to leave out."""

    what: str
    result: Literal["passed", "failed", "skipped"]
    detail: str


class Fix(TypedDict):
    argv: Annotated[list[str], {"minItems": 1}]
    env: dict[str, str]
    placeholders: list[str]
    verified: bool | None
    command: str
    notes: list[str]
    alternatives: list[Alternative]
    checks: list[Check]


class Step(TypedDict):
    """Steps are listed in the order in which they are run. An optional one only keeps a default."""

    kind: Literal["install", "patch", "environment", "configure"]
    command: str
    why: str
    optional: bool


class Project(TypedDict):
    id: Annotated[str, {"examples": ["caffe", "nvcaffe", "paddle", "pytorch", "other"]}]
    name: str
    version: str | None


class Feature(TypedDict):
    state: Literal["on", "off", "unknown"]
    flag: str | None
    version: str | None
    detail: str


class Build(TypedDict):
    project: Project
    local: bool
    build_dir: str
    features: Annotated[dict[str, Feature], {"required": list(ALWAYS_REPORTED)}]


class Change(TypedDict):
    name: str
    before: str | None
    after: str | None


class Applied(TypedDict):
    """Only after fix --apply, when the rest is the diagnosis afterwards."""

    backup: str | None
    changes: list[Change]


class _SomeDiagnoses(TypedDict, total=False):
    applied: Applied


class Diagnosis(Build, _SomeDiagnoses):
    """cmake-doctor --json, and fix --json."""

    schema: Annotated[int, {"const": 1}]
    findings: list[Finding]
    fix: Fix | None
    steps: list[Step]


class Flag(TypedDict):
    name: str
    cached: str | None
    effective: str | None


class Why(Diagnosis):
    """why --json."""

    flag: Flag


class Difference(TypedDict):
    kind: str
    name: str
    a: str | None
    b: str | None


class Diff(Diagnosis):
    """diff --json: B's diagnosis with the features of A wanted. The reference is A."""

    reference: Build
    differences: list[Difference]


class Install(TypedDict):
    component: Annotated[str, {"enum": ["cuda", *CATALOG]}]
    version: str | None
    cuda: str | None
    prefix: str
    found_via: str
    cpu: str | None


class Driver(TypedDict):
    version: str
    found_via: str


class Gpu(TypedDict):
    name: str
    architecture: int | None


class Compiler(TypedDict):
    family: str
    version: str
    c: str
    cxx: str | None


class Cmake(TypedDict):
    path: str
    version: str


class Inventory(TypedDict):
    """probe --json."""

    schema: Annotated[int, {"const": 1}]
    installs: list[Install]
    driver: Driver | None
    gpus: list[Gpu]
    compilers: list[Compiler]
    cmakes: list[Cmake]
    cpu: str | None
    searched: list[str]
    cut_short: bool


class Undecided(TypedDict):
    """A message with causes in and outside the build, when there are no findings."""

    title: str
    causes: list[str]
    help: str


class Explanation(TypedDict):
    """explain --json. A log that is not recognised has no findings."""

    schema: Annotated[int, {"const": 1}]
    build_problem: bool | None
    passed: bool
    log_project: str | None
    build_dir: str | None
    match: Literal["exact", "loose", "none"]
    features: Annotated[dict[str, Feature], {"required": list(ALWAYS_REPORTED)}]
    turn_on: list[str]
    notes: list[str]
    findings: list[LogFinding]
    error_lines: list[Evidence]
    undecided: Undecided | None
    fix: Fix | None
    steps: list[Step]
