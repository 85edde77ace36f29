"""The single rules of a generated build, so that one can be run without all that is ordered before it."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from doctor.cmake.build import Build
from doctor.cmake.generated import NVCC_SCRIPT, make_holders, ninja_file, ninja_paths

Kind = Literal["compile", "link", "custom"]

_NINJA_LINE = rb"\n(?:# (?:Object|Link) build statements for \w+ target (.*)|build ((?:\$.|[^:$\n])*): (\S+)(.*))"
_MAKE_RULE = r"(?m)^((?:\\.|[^\s:#\\])+):(?: (.*))?((?:\n\t.*)*)"


class Rule(NamedTuple):
    kind: Kind
    target: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    recipe: str
    """For Ninja, the name under which it knows the first output."""

    @property
    def is_find_cuda(self) -> bool:
        return self.kind == "custom" and bool(re.search(r"_generated_[^/]*\.o$", self.outputs[0]))

    @property
    def source(self) -> str:
        return next((path for path in self.inputs if not path.endswith(("/flags.make", ".rsp"))), "")


class Recipes:
    def __init__(self, build: Build) -> None:
        self.build = build
        self._is_ninja = "Ninja" in build.generator
        self._groups: dict[str, list[str]] = {}
        self.rules = list(self._from_ninja() if self._is_ninja else self._from_makefiles())

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.build.build_dir, name))

    def _from_ninja(self) -> Iterator[Rule]:
        target, ninja = "", ninja_file(self.build)
        for match in re.finditer(_NINJA_LINE, ninja or b""):
            section, outputs, rule, inputs = map(os.fsdecode, match.groups(b""))
            target = section or target
            names = [name for name in ninja_paths(outputs) if not name.startswith("${")]
            if rule == "phony" and re.search(r"(?:^|/)all(?::\w+)?$", names[0]):
                self._groups[names[0].partition(":")[0]] = [name.partition(":")[0] for name in ninja_paths(inputs)]
            elif kind := re.search(r"_COMPILER__|(?<!DEVICE)_LINKER__|^CUSTOM_COMMAND", rule):
                needed = ninja_paths(inputs.partition(" || ")[0]) if kind[0] != "_LINKER__" else []
                yield Rule(
                    "custom" if rule == "CUSTOM_COMMAND" else "link" if kind[0] == "_LINKER__" else "compile",
                    target,
                    tuple(map(self._path, names)),
                    tuple(map(self._path, needed)),
                    names[0],
                )

    def _from_makefiles(self) -> Iterator[Rule]:
        text = self.build.generated_text
        for group, member in re.findall(r"(?m)^((?:.*/)?all): (.*/all)$", text("CMakeFiles/Makefile2")):
            self._groups.setdefault(group, []).append(member)
        for holder in make_holders(self.build):
            target, rules = os.path.basename(holder).removesuffix(".dir"), text(f"{holder}/build.make")
            inputs: dict[str, list[str]] = {}
            for output, needed, recipe in re.findall(_MAKE_RULE, rules):
                output, needed = (re.sub(r"\\(.)|\$(\$)", r"\1\2", name) for name in (output, needed))
                inputs.setdefault(output, []).extend([self._path(needed)] if needed else [])
                if not recipe or output.startswith((f"{holder}/clean", f"{holder}/depend")):
                    continue
                is_object = self._path(f"{holder}/flags.make") in inputs[output]
                kind: Kind = "link" if "/link.txt" in recipe else "compile" if is_object else "custom"
                if output.endswith((".o", ".obj")) or kind != "compile":
                    yield Rule(kind, target, (self._path(output),), tuple(inputs[output]), f"{holder}{recipe}")

    @cached_property
    def by_output(self) -> dict[str, Rule]:
        return {output: rule for rule in self.rules for output in rule.outputs}

    def built_by_default(self) -> set[str]:
        """Names of targets, and paths of their artifacts."""
        found, pending = set(), ["all"]
        while pending:
            name = pending.pop()
            pending += self._groups.get(name, ())
            found |= {self._path(name), os.path.basename(name.removesuffix(".dir/all"))}
        return found

    def command(self, rule: Rule) -> str:
        """For a shell in the build directory."""
        if self._is_ninja:
            argv = [self.build.cache.value("CMAKE_MAKE_PROGRAM"), "-t", "commands", "-s", rule.recipe]
            done = subprocess.run(argv, cwd=self.build.build_dir, capture_output=True, check=False)
            return os.fsdecode(done.stdout).strip()
        holder, *lines = rule.recipe.split("\n\t")
        text = self.build.generated_text
        if rule.kind == "link":
            enter = next(line for line in lines if "/link.txt" in line).partition("$(CMAKE_COMMAND)")[0]
            return enter + " && ".join(text(f"{holder}/link.txt").strip().splitlines())
        settings = text(f"{holder}/build.make") + text(f"{holder}/flags.make")
        values = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) = ?(.*)", settings))}
        joined = " && ".join(f"( {line} )" for line in lines if not line.startswith("@"))
        return re.sub(r"\$\$|\$\((\w+)\)", lambda m: values.get(m[1], "").replace("$$", "$") if m[1] else "$", joined)


def nvcc_script_of(command: str) -> str | None:
    named = re.search(NVCC_SCRIPT, command)
    return named and (named[1] or named[2])
