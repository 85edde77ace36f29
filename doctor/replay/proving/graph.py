"""A generated build as a proof needs it: its files, who owns them, and what each target waits for."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from doctor.cmake.build import Build
from doctor.cmake.codemodel import Unit
from doctor.cmake.generated import Target, targets
from doctor.cmake.recipes import Recipes, Rule

MOST_GENERATED = 50
"""More generated files than this make a long build."""
LINKED = ("EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY")
_SOURCE = re.compile(r"(?<!cmake_pch\.h)(?<!cmake_pch\.hxx)\.(?:c|cc|cpp|cxx|c\+\+|C|cu|hip)$")


class File(NamedTuple):
    size: int
    path: str
    target: str
    rule: Rule

    @property
    def is_gpu(self) -> bool:
        return self.path.endswith((".cu", ".hip")) or self.rule.is_find_cuda


def reach(start: Iterable[str], edges: dict[str, tuple[str, ...]]) -> list[str]:
    """The nearest first."""
    found = list(start)
    for name in found:
        found += [other for other in edges.get(name, ()) if other not in found]
    return found


class Graph:
    def __init__(self, build: Build, units: dict[str, Unit]) -> None:
        self.build = build
        self.units = units
        self.recipes = Recipes(build)
        self.targets: dict[str, Target] = {target.name: target for target in targets(build)}
        self.links = {rule.target: rule for rule in self.recipes.rules if rule.kind == "link"}
        self._needs = {name: unit.dependencies for name, unit in units.items()}
        named = self.recipes.built_by_default()
        self.default = set(reach((n for n, unit in units.items() if named & {n, *unit.artifacts}), self._needs))

    def _files(self) -> Iterator[File]:
        owners = {path.removesuffix(".rule"): name for name, unit in self.units.items() for path in unit.sources}
        for rule in self.recipes.rules:
            if (rule.kind == "compile" or rule.is_find_cuda) and _SOURCE.search(rule.source):
                owner = owners.get(rule.outputs[0]) or owners.get(rule.source) if rule.is_find_cuda else rule.target
                if owner in self.units and os.path.isfile(rule.source):
                    yield File(os.path.getsize(rule.source), rule.source, owner, rule)

    @cached_property
    def files(self) -> list[File]:
        """The cheapest first, as far as a file's size tells."""
        return sorted(self._files(), key=lambda file: (file.is_gpu, file[:3]))

    def is_hip(self, file: File) -> bool:
        """Projects also hand their .cu files to the HIP compiler."""
        target = self.targets.get(file.target)
        return file.is_gpu and (file.path.endswith(".hip") or bool(target and "HIP" in target.flags))

    def needs(self, name: str) -> list[Unit]:
        return [self.units[one] for one in reach([name], self._needs)]

    def users(self, name: str) -> list[Unit]:
        """Itself, and the targets of a default build that depend on it."""
        edges = {one: tuple(n for n in sorted(self.default) if one in self._needs[n]) for one in self.units}
        return [self.units[one] for one in reach([name], edges)]

    def waits_for(self, name: str) -> str | None:
        """A step that may make any file without declaring it, such as an ExternalProject."""
        return next((unit.name for unit in self.needs(name)[1:] if unit.type == "UTILITY"), None)

    def needs_long_build(self, name: str) -> bool:
        made = {path for unit in self.needs(name) for path in unit.generated if not path.endswith((".o", ".o.rule"))}
        return sum(not os.path.exists(path.removesuffix(".rule")) for path in made) > MOST_GENERATED
