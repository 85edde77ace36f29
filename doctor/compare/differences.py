"""The differences between two builds that can matter, the most important first."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from doctor.cmake.cache import Entry, is_boolean, is_not_found, is_true
from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.intent.hints import is_path
from doctor.model.features import ALWAYS_REPORTED, LABELS
from doctor.model.report import Report

Kind = Literal["project", "feature", "version", "compiler", "option", "search", "setting"]

_COMPILERS = {"CXX": "C++ compiler", "CUDA": "CUDA compiler"}
_CMAKE_SETTINGS = re.compile(
    r"CMAKE_(?:BUILD_TYPE|(?:C|CXX|CUDA)_(?:FLAGS|STANDARD|ARCHITECTURES)|(?:EXE|SHARED)_LINKER_FLAGS|POLICY_\w+)"
)
_NOISE = re.compile(r"_VERSION(?:_\w+)?$|_(?:SHORT)?HASH$|^CPACK_|^CTEST_|^SITE$|^BUILDNAME$|^CUDA_\w+_LIBRARY$")


class Difference(NamedTuple):
    kind: Kind
    name: str
    a: str | None
    b: str | None
    """None where the build does not have it."""


def _summary(case: Case, report: Report) -> dict[tuple[Kind, str], str | None]:
    """None stands for what this build's files do not tell, which is no difference."""
    facts: dict[tuple[Kind, str], str | None] = {("project", "project"): report.project.name}
    for name, feature in report.features.items():
        facts["feature", LABELS[name]] = None if feature.state == "unknown" else feature.state
    facts["version", report.project.name] = report.project.version
    for name, feature in report.features.items():
        facts["version", LABELS[name]] = feature.version if feature.state == "on" else None
    for language, label in _COMPILERS.items():
        compiler = detected_compiler(case.build, language)
        facts["compiler", label] = compiler and f"{compiler.id} {compiler.version}"
    facts["compiler", "system"] = case.build.system
    facts["compiler", "CMake"] = report.cmake_version
    facts["compiler", "generator"] = case.build.generator or None
    return facts


def _kind(entry: Entry) -> Kind | None:
    if entry.type in ("INTERNAL", "STATIC") or _NOISE.search(entry.name):
        return None
    if entry.name.startswith("CMAKE_"):
        return "setting" if _CMAKE_SETTINGS.fullmatch(entry.name) else None
    if entry.type in ("PATH", "FILEPATH") or is_not_found(entry.value) or is_path(entry.value):
        return "search"
    return "option" if entry.type == "BOOL" or is_boolean(entry.value) else "setting"


def _comparable(kind: Kind, entry: Entry | None) -> str | None:
    """The value without what differs between any two machines."""
    if entry is None or (kind == "search" and not entry.value):
        return None
    if kind == "option":
        return ("ON" if is_true(entry.value) else "OFF") if is_boolean(entry.value) or not entry.value else entry.value
    if kind == "search":
        return "not found" if is_not_found(entry.value) else "found"
    return re.sub(r"(?:[A-Za-z]:)?(?:/[^/\s;,=]+)+/([^/\s;,]+)", r".../\1", " ".join(entry.value.split()))


def _entries(a: Case, b: Case) -> Iterator[Difference]:
    for name in sorted({*a.cache.entries, *b.cache.entries}):
        entries = a.cache.get(name), b.cache.get(name)
        kinds = [_kind(entry) for entry in entries if entry]
        kind = kinds[0]
        if kind is None or None in kinds:
            continue
        left, right = _comparable(kind, entries[0]), _comparable(kind, entries[1])
        # An entry on one side only follows from another difference, unless the user passed it.
        passed = kind != "search" and any(entry and entry.undeclared for entry in entries)
        if left != right and (passed or None not in (left, right)):
            yield Difference(kind, name, left, right)


def differences(a: Case, a_report: Report, b: Case, b_report: Report) -> list[Difference]:
    left, right = _summary(a, a_report), _summary(b, b_report)
    found = [
        Difference(kind, name, value, right[kind, name])
        for (kind, name), value in left.items()
        if value and right.get((kind, name)) not in (None, value)
    ]
    if a_report.project.name != b_report.project.name:
        return found  # Two projects share no options.
    order = ("option", "setting", "search")

    def importance(one: Difference) -> tuple[bool, int, bool]:
        about_gpus = any(word in one.name.lower() for word in (*ALWAYS_REPORTED, "gpu", "cpu_only", "distrib"))
        return not about_gpus, order.index(one.kind), a.cache.is_advanced(one.name)

    return found + sorted(_entries(a, b), key=importance)
