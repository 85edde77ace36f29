"""From cache edits to the cmake command that makes them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from doctor.cmake.build import Build
from doctor.cmake.cache import FILE_NAME, Cache
from doctor.model.report import Edit, Fix
from probes.versions import version_key

_OF_MANY_PARTS = r"_FLAGS$|^CMAKE_\w+_(?:PATH|DIRECTORIES)$"


def placeholder(name: str) -> str:
    """Stands for something that only the owner of another machine knows."""
    return f"<{name}>"


def on_path(program: str, env: Mapping[str, str]) -> str | None:
    names = (program, program + ".exe") if os.name == "nt" else (program,)
    paths = (os.path.join(entry, name) for entry in env.get("PATH", "").split(os.pathsep) if entry for name in names)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def wheel_cmake() -> str | None:
    """The CMake of the [cmake] extra, where it is installed."""
    from importlib.util import find_spec

    spec = find_spec("cmake")
    directory = os.path.join(os.path.dirname(spec.origin), "data", "bin") if spec and spec.origin else ""
    return on_path("cmake", {"PATH": directory})


def own_cmake(build: Build, env: Mapping[str, str]) -> str | None:
    """The CMake that configured a local build, or the best stand-in when that is gone."""
    recorded = build.cache.value("CMAKE_COMMAND")
    return recorded if os.path.isfile(recorded) else on_path("cmake", env) or wheel_cmake()


def _as_typed(cmake: str, env: Mapping[str, str]) -> str:
    """Plain `cmake` where PATH leads to this one, if only through a wheel's launcher."""
    first = on_path("cmake", env)
    if first is None:
        return cmake
    wheel = re.fullmatch(r"(.*)/lib\w*/python[\d.]+/(?:site|dist)-packages/cmake/data/bin/cmake", cmake)
    same = os.path.realpath(first) == os.path.realpath(f"{wheel[1]}/bin/cmake" if wheel else cmake)
    return "cmake" if same else cmake


def merge(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Each name once, the last edit winning, and every -U before the -D that it would otherwise undo."""
    latest = {(edit.name, edit.in_environment): edit for edit in edits}.values()
    cleared = [edit for edit in latest if edit.value is None]
    distinct = [e for e in cleared if not any(o is not e and fnmatchcase(e.name, o.name) for o in cleared)]
    return (*distinct, *(edit for edit in latest if edit.value is not None))


def _together(old: str, values: Sequence[str], separator: str) -> str:
    from difflib import SequenceMatcher

    words = [word for word in old.split(separator) if word]
    dropped: set[int] = set()
    added: dict[int, dict[tuple[str, ...], None]] = {}
    for value in values:
        new = [word for word in value.split(separator) if word]
        for kind, start, end, first, last in SequenceMatcher(None, words, new, autojunk=False).get_opcodes():
            if kind != "equal":
                dropped.update(range(start, end))
                added.setdefault(start, {})[tuple(new[first:last])] = None
    places = ((*added.get(at, ()), words[at : at + 1] * (at not in dropped)) for at in range(len(words) + 1))
    return separator.join(word for place in places for run in place for word in run)


def combined(cache: Cache, edits: Sequence[Edit]) -> list[Edit]:
    """Where several rules each change a part of the same flags or list, all of the changes are made."""

    def whole(edit: Edit) -> Edit:
        if edit.value is None or edit.in_environment or not re.search(_OF_MANY_PARTS, edit.name):
            return edit
        values = list(dict.fromkeys(one.value for one in edits if one[::2] == edit[::2] and one.value is not None))
        is_list = (
            not edit.name.endswith("_FLAGS") or any(";" in one for one in values) or edit.name == "CUDA_NVCC_FLAGS"
        )
        return (
            edit._replace(value=_together(cache.value(edit.name), values, ";" if is_list else " "))
            if values[1:]
            else edit
        )

    return list(map(whole, edits))


def arguments(edits: Iterable[Edit]) -> tuple[str, ...]:
    return tuple(edit.argument for edit in merge(edits) if not edit.in_environment)


def _from_empty_cache(build: Build, edits: Sequence[Edit]) -> tuple[str, ...]:
    cleared = [edit.name for edit in edits if edit.value is None and not edit.in_environment]
    given = (one for one in build.cache if one.undeclared and not any(fnmatchcase(one.name, name) for name in cleared))
    settings = (*(Edit(one.name, one.value) for one in given), *(edit for edit in edits if edit.value is not None))
    named = {"-G": "CMAKE_GENERATOR", "-A": "CMAKE_GENERATOR_PLATFORM", "-T": "CMAKE_GENERATOR_TOOLSET"}
    chosen = (option + value for option, name in named.items() if (value := build.cache.value(name)))
    return (*(word for word in chosen if word != "-GUnix Makefiles"), *arguments(settings))


def make_fix(build: Build, edits: Iterable[Edit], env: Mapping[str, str], cmake: str | None = None) -> Fix:
    """`cmake` replaces the build's own."""
    edits = merge(edits)
    program = _as_typed(cmake or own_cmake(build, env) or "cmake", env) if build.local else "cmake"
    source, directory = build.source_dir or placeholder("SOURCE_DIR"), build.build_dir or placeholder("BUILD_DIR")
    version = version_key(build.cmake_version) if cmake is None else ()
    words, removes = arguments(edits), None
    if build.restarts:
        old = os.path.join(directory, FILE_NAME)
        fresh = ("--fresh",) if os.path.exists(old) and version >= (3, 24) else ()
        words, removes = (*fresh, *_from_empty_cache(build, edits)), old if os.path.exists(old) and not fresh else None
    if version and version < (3, 13):  # -S and -B are newer.
        argv = (program, f"-H{source}", f"-B{directory}", *words) if build.restarts else (program, *words, directory)
    else:
        argv = (program, "-S", source, "-B", directory, *words)
    variables = {edit.name: edit.value or "" for edit in edits if edit.in_environment}
    marked = () if build.local else re.findall(r"<[A-Z_]+>", " ".join(argv))
    return Fix(argv, variables, tuple(dict.fromkeys(marked)), edits=edits, removes=removes)
