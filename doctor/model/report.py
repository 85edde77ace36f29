"""What the doctor concludes, before it is shown.

Records are named tuples throughout: they cost a fifth of a dataclass to define, and start-up is most of a run.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from doctor.model.finding_type import Lead

Severity = Literal["error", "warning", "note"]
State = Literal["on", "off", "unknown"]
Shell = Literal["sh", "fish", "powershell", "cmd"]


class Evidence(NamedTuple):
    text: str
    file: str | None = None
    line: int | None = None


class Detail(str):
    """A note that only --verbose and the JSON show."""


class Choice(str):
    """A note on what the fix chooses or leaves out: a whole sentence, shown once, beside the fix."""


class Listed(Choice):
    """A choice about one thing. The text output names all things of a kind in one sentence."""

    template: str
    thing: str

    def __new__(cls, thing: str) -> "Listed":
        note = super().__new__(cls, cls.template.format(thing))
        note.thing = thing
        return note

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.thing,)


class Uses(Listed):
    template = "The fix uses {}."


class LeavesOut(Listed):
    template = "The fix leaves out what is only on by default and cannot be had: {}."


class Edit(NamedTuple):
    """One change to the cache: `-Dname=value`, or `-Uname` (a glob) when there is no value."""

    name: str
    value: str | None = None
    in_environment: bool = False
    """It is a variable to set for the command instead."""

    @property
    def argument(self) -> str:
        return f"-U{self.name}" if self.value is None else f"-D{self.name}={self.value}"


class Finding(NamedTuple):
    id: str
    severity: Severity
    title: str
    because: tuple[Evidence, ...] = ()
    help: str = ""
    notes: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    """CMake arguments that `help` ends in. They are kept apart so that they are quoted and never wrapped."""
    build_problem: bool | None = None
    """Set for findings in a log."""
    asks_cmake: bool = False
    """Its help is to run `why` or `fix`."""
    lead: Lead | None = None
    """What replay should try to change, where its id does not say."""


class Alternative(NamedTuple):
    """The same fix for another way of building."""

    label: str
    argv: tuple[str, ...]
    env: Mapping[str, str] = {}


class Step(NamedTuple):
    kind: Literal["install", "patch", "environment", "configure"]
    command: str
    why: str
    optional: bool = False
    """It only keeps a default that the fix would drop."""


class Check(NamedTuple):
    what: str
    result: Literal["passed", "failed", "skipped"]
    detail: str = ""


class Fix(NamedTuple):
    argv: tuple[str, ...]
    env: Mapping[str, str] = {}
    placeholders: tuple[str, ...] = ()
    verified: bool | None = None
    edits: tuple[Edit, ...] = ()
    """The cache changes in `argv`, for giving the same fix in another form."""
    notes: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    cmake_argv: tuple[str, ...] = ()
    """Set where `argv` runs another program, which runs CMake: the command that makes the same edits directly."""
    tried: bool = True
    """False for a guess, and when a sandbox was asked to run it and could not."""
    exports: Mapping[str, str | None] = {}
    """Variables that must stay so in the user's shell, unlike `env`. None unsets one."""
    checks: tuple[Check, ...] = ()
    """What was compiled and linked to verify it."""

    removes: str | None = None
    """A cache to delete first, where CMake is too old for --fresh."""

    def environment(self, shell: Mapping[str, str]) -> dict[str, str]:
        """That in which it runs."""
        return {name: value for name, value in {**shell, **self.exports, **self.env}.items() if value is not None}

    @property
    def as_cmake(self) -> "Fix":
        return self._replace(argv=self.cmake_argv, cmake_argv=()) if self.cmake_argv else self


class FeatureState(NamedTuple):
    state: State
    flag: str | None = None
    version: str | None = None
    detail: str = ""
    """Where it is installed when on; the deciding entry when off."""


class Project(NamedTuple):
    id: str
    name: str
    version: str | None = None


class Report(NamedTuple):
    project: Project
    local: bool
    features: Mapping[str, FeatureState]
    findings: tuple[Finding, ...]
    fix: Fix | None
    build_dir: str = ""
    cmake_version: str | None = None
    shell: Shell = "sh"
    preparations: tuple[Step, ...] = ()
    """Installs and edits to the sources, which come before the command."""
    after_install: Fix | None = None
    """The command that will work once the installs are done, where `fix` has to wait for them."""
    next_call: tuple[str, ...] = ()
    """Without a command: the call of the doctor that may still find one."""
    in_part: Fix | None = None
    """Without a command: one for the errors that have a fix, for `fix` to start from."""

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)
