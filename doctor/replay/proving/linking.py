"""Links a small object with a target's own link line, without what the project has yet to build."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from doctor.cmake.codemodel import Unit
from doctor.cmake.generated import tokens, unquoted
from doctor.model.report import Check
from doctor.reading import read_optional
from doctor.replay.proving.graph import LINKED, Graph
from doctor.replay.proving.running import TooLong, complaint, failure_of

_LINK_SECONDS = 300
# These are about the project's own symbols and objects.
_OWN_SYMBOLS = r"-Wl,.*(?:version-script|symbols_list|dynamic-list(?!-)|require-defined|defsym|dependency-file)"
_BEFORE_A_FILE = ("-Xlinker", "-force_load", "-Wl,-force_load", "-T")


def linkers_of(graph: Graph, target: str) -> list[Unit]:
    """The nearest target that links its files, and the nearest program: only that resolves every symbol."""
    users = [unit for unit in graph.users(target) if unit.type in LINKED and unit.name in graph.links]
    programs = [unit for unit in users if unit.type == "EXECUTABLE"]
    return list({unit.name: unit for unit in (*users[:1], *programs[:1])}.values())


class Link:
    def __init__(self, graph: Graph, unit: Unit) -> None:
        self.graph = graph
        self.unit = unit
        self.directory = graph.build.build_dir
        self.words: list[str] = []
        for step in " ".join(tokens(graph.recipes.command(graph.links[unit.name]))).split(" && "):
            words = tokens(step)
            if words[:1] == ["cd"]:
                self.directory = unquoted(words[1])
            elif "-o" in words and not self.words:
                self.words = list(self._opened(words))

    def _opened(self, words: list[str]) -> Iterator[str]:
        for word in words:
            text = read_optional(self.directory, unquoted(word)[1:]) if unquoted(word).startswith("@") else ""
            yield from tokens(text) if text else (word,)

    def _is_built_here(self, word: str, own: set[str]) -> bool:
        if word.startswith("-l"):
            return any(os.path.basename(path).startswith(f"lib{word[2:]}.") for path in own)
        if re.match(r"-(?!Wl,)|-Wl,-(?:rpath|soname)", word):
            return False
        for part in re.split("[,=]", word) if word.startswith("-") else (word,):
            path = os.path.normpath(os.path.join(self.directory, part))
            is_object = part.endswith((".o", ".obj")) and path.startswith(self.graph.build.build_dir)
            if is_object or ((path in own or path in self.graph.recipes.by_output) and not part.startswith("-")):
                return True
        return False

    @cached_property
    def kept(self) -> list[str]:
        own = {path for unit in self.graph.units.values() for path in unit.artifacts}
        kept: list[str] = []
        for previous, word in zip(["", *self.words], self.words, strict=False):
            if previous == "-o" or re.fullmatch(_OWN_SYMBOLS, previous):
                continue
            if self._is_built_here(unquoted(word), own):
                if kept and kept[-1] == previous and previous in _BEFORE_A_FILE:
                    kept.pop()
            elif not re.match(_OWN_SYMBOLS, unquoted(word)):
                kept.append(word)
        return kept

    def check(self, small_object: str, output_file: str) -> Check:
        what = f"link a small file with the link line of {self.unit.name}"
        print(f"linking as {self.unit.name} does", flush=True)
        if not self.words or any(unquoted(word).startswith("@") for word in self.words):
            return Check(what, "skipped", "the line is written only during the build")
        ours = f"{shlex.quote(small_object)} -o {shlex.quote(output_file)}"
        command = (ours if word == "-o" else word for word in self.kept)
        try:
            output = failure_of(" ".join(command), self.directory, _LINK_SECONDS)
        except TooLong:
            return Check(what, "skipped", "it takes too long")
        if output is None:
            return Check(what, "passed")
        step = self.graph.waits_for(self.unit.name)
        if step and re.search(r"cannot find|No such file|no such file|unable to find", output):
            return Check(what, "skipped", f"the target {step} may make what is missing: {complaint(output)}")
        if re.search(r"multiple definition of .main|recompile with -fPI[CE]", output) and small_object in output:
            return Check(what, "skipped", f"a small file cannot replace the real ones: {complaint(output)}")
        return Check(what, "failed", complaint(output))
