"""Chooses the few files whose compiling says most about a command."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypedDict

from doctor.cmake.build import Build
from doctor.cmake.generated import Target, linked_library, targets
from doctor.cmake.recipes import Recipes
from doctor.reading import read_optional
from doctor.replay.proving.graph import File, Graph

_MOST_OF_A_KIND = 3


class Before(TypedDict):
    """The build as the user has it."""

    sources: list[str]
    words: dict[str, list[str]]


class Choice(NamedTuple):
    file: File
    feature: str = ""
    """The library that it was chosen for."""


def _words(target: Target) -> list[str]:
    return [*(word for language in target.flags for word in target.words(language)), *target.link_items]


@cache
def before(build: Build) -> Before:
    sources = [rule.source for rule in Recipes(build).rules if rule.kind == "compile"]
    return {"sources": sources, "words": {target.name: _words(target) for target in targets(build)}}


@cache
def _text(path: str) -> str:
    return read_optional(path)


def _mentioning(files: Iterable[File], name: str) -> Iterator[File]:
    directive = re.compile(rf"(?im)^[ \t]*#[ \t]*(?:if|elif|include).*(?<![a-z]){re.escape(name)}(?![a-z])")
    return (file for file in files if name.lower() in _text(file.path).lower() and directive.search(_text(file.path)))


def _gpu_file(graph: Graph, is_wanted: bool) -> File | None:
    """A short file without a kernel of its own often instantiates templates for minutes."""
    every = [file for file in graph.files if file.is_gpu]
    files = [file for file in every if file.target in graph.default] or (every if is_wanted else [])
    return next((file for file in files if "__global__" in _text(file.path)), next(iter(files), None))


def _for_library(graph: Graph, files: Sequence[File], name: str, stem: str) -> File | None:
    macro = re.compile(rf"(?i)-D\w*(?:USE|WITH|HAVE|ENABLE)_{name}(?!\w|=0)")
    signs = {
        target.name: 2 * bool(linked_library(target.link_text, stem)) + bool(macro.search(target.text))
        for target in graph.targets.values()
    }
    # Executables inherit a library's signs, and the library has the code.
    ranked = sorted(files, key=lambda one: (graph.units[one.target].type == "EXECUTABLE", -signs.get(one.target, 0)))
    users = [file for file in ranked if signs.get(file.target)]
    return next(_mentioning(users or ranked, name), next(iter(users), None))


def _changed(graph: Graph, files: Sequence[File], old: Before, chosen: Mapping[str, Choice]) -> Iterator[File]:
    """Files that are new, files that test a new definition, and one of a target with other new flags."""
    known = set(old["sources"])
    added = [file for file in files if known and file.path not in known and not file.is_gpu]
    firsts = {file.target: file for file in reversed(added)}
    yield from list(dict.fromkeys((*sorted(firsts.values()), *added)))[:_MOST_OF_A_KIND]
    new = {
        name: set(_words(target)) - set(old["words"][name])
        for name, target in graph.targets.items()
        if name in old["words"]
    }
    macros = {word: word[2:].partition("=")[0] for words in new.values() for word in words if word.startswith("-D")}
    left = _MOST_OF_A_KIND
    for word, macro in sorted(macros.items()):
        if left and not any(_mentioning((choice.file for choice in chosen.values()), macro)):
            reached = (file for file in files if word in new.get(file.target, ()) and not file.is_gpu)
            if file := next(_mentioning(reached, macro), None):
                left -= 1
                yield file
    for _ in range(_MOST_OF_A_KIND):
        covered = {word for choice in chosen.values() for word in new.get(choice.file.target, ())}
        telling = {name for name, words in new.items() if any(not w.startswith("-Wl,") for w in words - covered)}
        yield from [file for file in files if file.target in telling][:1]


def choose(
    graph: Graph, libraries: Mapping[str, str], flags: Sequence[str], patches: Sequence[str], old: Before
) -> list[Choice]:
    """`libraries` has the stem of each wanted one, and `patches` are commands that edited the sources."""
    files = [file for file in graph.files if file.target in graph.default] or graph.files
    chosen: dict[str, Choice] = {}

    def add(file: File | None, feature: str = "") -> None:
        if file:
            chosen.setdefault(f"{feature} {file.path}" if feature else file.path, Choice(file, feature))

    gpu = _gpu_file(graph, "cuda" in libraries)
    add(gpu)
    for name, stem in libraries.items():
        add(None if name == "cuda" and gpu else _for_library(graph, files, name, stem), name)
    for file in files:
        add(file if any(file.path in patch for patch in patches) else None)
    for file in _changed(graph, files, old, chosen):
        add(file)
    for flag in flags:
        if not any(_mentioning((choice.file for choice in chosen.values()), flag)):
            add(next(_mentioning((file for file in files if not file.is_gpu), flag), None))
    if all(choice.file.is_gpu for choice in chosen.values()):
        for main, _ in Counter(file.target for file in files if not file.is_gpu).most_common(1):
            add(next(file for file in files if file.target == main))
    # Host files fail sooner.
    return sorted(chosen.values(), key=lambda choice: choice.file.is_gpu)
