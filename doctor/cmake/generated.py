"""What a generator wrote: the flags and libraries that targets really get, for Makefiles and Ninja.

Files are read, and text is split into words, only when someone asks.
"""

import mmap
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from doctor.cmake.build import Build
from doctor.reading import read_optional

LANGUAGES = ("CXX", "C", "CUDA", "HIP")
_MOST_TARGETS = 400
_NEXT_TARGET = b"\n# Object build statements for "
_COMPILE_PARTS = ("DEFINES", "INCLUDES", "FLAGS")
_TOKEN = r"""(?:[^\s"'`\\]+|\\.|"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)+"""
NVCC_SCRIPT = r'-P (?:"([^"\n]*_generated_[^"\n]*\.cmake)"|(\S*_generated_\S*\.cmake))'


def tokens(text: str) -> list[str]:
    """The words of a shell command, still quoted."""
    return re.findall(_TOKEN, text)


def unquoted(token: str) -> str:
    if not any(mark in token for mark in "\"'\\"):
        return token
    import shlex

    return "".join(shlex.split(token))


def split(text: str, directory: str) -> list[str]:
    """The words that a program gets, with response files opened."""
    words = list(map(unquoted, tokens(text)))
    result: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        if word.endswith(".rsp") and (word[0] == "@" or previous == "--options-file"):
            result += map(unquoted, tokens(read_optional(directory, word.lstrip("@"))))
        elif word != "--options-file":
            result.append(word)
    return result


class Include(NamedTuple):
    directory: str
    system: bool


def search_order(words: Sequence[str], directory: str) -> list[Include]:
    """As GCC and Clang search: every -I before any -isystem, and a directory that is both counts as the latter."""
    found: dict[str, list[str]] = {"-I": [], "-isystem": []}
    for word, following in zip(words, [*words[1:], ""], strict=False):
        for option, directories in found.items():
            if word.startswith(option):
                path = word.removeprefix(option).removeprefix("=") or following
                directories.append(os.path.normpath(os.path.join(directory, path)))
    plain, system = map(dict.fromkeys, found.values())
    return [Include(path, False) for path in plain if path not in system] + [Include(path, True) for path in system]


def linked_library(link_text: str, library: str) -> str | None:
    """The file name under which a link line or a LIB_DEPENDS list has `library`. Object files do not count."""
    pattern = (
        rf"(?:-l{library}(?:_static)?(?![\w.])|(?:lib)?{library}(?:_static)?(?:\.\d+)*\.(?:so[.\d]*|a|lib|dylib)\b)"
    )
    match = re.search(pattern, link_text) if library in link_text else None
    return match[0] if match else None


class NvccScript(NamedTuple):
    """What FindCUDA wrote to compile one .cu file."""

    file: str
    text: str
    build_type: str

    def setting(self, name: str) -> str:
        """Such as CUDA_NVCC_EXECUTABLE, CUDA_HOST_COMPILER or source_file."""
        match = re.search(rf'(?m)^set\({name} (?:\[==\[(.*?)\]==\]|"(.*)"|(.*?))\)(?: #.*)?$', self.text)
        return "".join(match.groups("")) if match else ""

    def _items(self, *names: str) -> list[str]:
        return [item for name in names for item in self.setting(name).split(";") if item.strip()]

    @property
    def words(self) -> list[str]:
        """nvcc's own flags, the definitions and the include directories."""
        flags = self._items("nvcc_flags", "CUDA_NVCC_FLAGS", f"CUDA_NVCC_FLAGS_{self.build_type.upper()}")
        return [
            *(word for item in flags for word in item.split()),
            *(f"-D{item}" for item in self._items("CUDA_NVCC_COMPILE_DEFINITIONS")),
            *(f"-I{item}" for item in self._items("CUDA_NVCC_INCLUDE_DIRS")),
        ]

    @property
    def includes(self) -> list[Include]:
        return search_order(self.words, "")


class Target:
    def __init__(self, build: Build, holder: str, file: str, flags: dict[str, str], text: str) -> None:
        self.build = build
        self.holder = holder
        """Its directory in the build: src/CMakeFiles/name.dir."""
        self.name = os.path.basename(holder).removesuffix(".dir")
        self.file = file
        self.flags = flags
        """Definitions, include directories and options as the shell gets them, by language."""
        self.text = text
        """All of its compile settings, for searching."""

    @property
    def directory(self) -> str:
        """Its commands run here."""
        return self.build.directory or ""

    @cached_property
    def link_text(self) -> str:
        raise NotImplementedError

    def _nvcc_rule(self) -> str:
        raise NotImplementedError

    def words(self, language: str) -> list[str]:
        return split(self.flags.get(language, ""), self.directory)

    def includes(self, language: str) -> list[Include]:
        return search_order(self.words(language), self.directory)

    @property
    def link_items(self) -> list[str]:
        """Libraries, their directories and linker options, in order. An archive has none."""
        words = split(self.link_text, self.directory)
        return [
            word
            for previous, word in zip(["", *words], words, strict=False)
            if re.search(r"^-(?:[lL]|Wl,|pthread)|\.(?:so[.\d]*|a|lib|dylib|tbd)$", word)
            and previous != "-o"
            and "qc" not in words[:3]
        ]

    @cached_property
    def nvcc_script(self) -> NvccScript | None:
        """That of its first .cu file, where FindCUDA compiles them."""
        build_type = self.build.cache.value("CMAKE_BUILD_TYPE")
        rule = self._nvcc_rule()
        named = re.search(NVCC_SCRIPT, rule) if "_generated_" in rule else None
        path = (named[1] or named[2]) if named else self._script_nearby(build_type)
        if path is None:
            return None
        file = os.path.relpath(path, self.build.build_dir) if named and os.path.isabs(path) else path
        return NvccScript(file, self.build.generated_text(file), build_type)

    def _script_nearby(self, build_type: str) -> str | None:
        """cuda_compile() may work for another target of the directory, and a partial copy of a build has no rules."""
        import glob

        if "CUDA_NVCC_EXECUTABLE" not in self.build.cache:
            return None
        top = self.build.directory or ""
        pattern = f"{glob.escape(os.path.dirname(self.holder))}/cuda_comp*/**/*{build_type}.cmake"
        # Scripts of an earlier configure stay behind.
        current = {os.path.basename(path).removesuffix(".depend") for path in listfiles_read(self.build)}
        scripts = glob.iglob(pattern, root_dir=top, recursive=True)
        named = ((path, re.sub(r"(?<=\.o)\.[\w.]*cmake$", "", os.path.basename(path))) for path in scripts)
        return next((path for path, name in named if not current or name in current), None)


class _MakeTarget(Target):
    @property
    def directory(self) -> str:
        return os.path.normpath(os.path.join(self.build.directory or "", self.holder, "../.."))

    @cached_property
    def link_text(self) -> str:
        return "\n".join(self.build.generated_text(f"{self.holder}/{name}") for name in ("link.txt", "linkLibs.rsp"))

    def _nvcc_rule(self) -> str:
        return self.build.generated_text(f"{self.holder}/build.make")


def _make_target(build: Build, holder: str) -> Target | None:
    text = build.generated_text(f"{holder}/flags.make")
    if not text:
        return None
    settings = dict(re.findall(r"(?m)^(\w+) = ?(.*)", text.replace("$$", "$")))
    flags = {
        language: " ".join(settings.get(f"{language}_{part}", "") for part in _COMPILE_PARTS)
        for language in LANGUAGES
        if f"{language}_FLAGS" in settings
    }
    text += build.generated_text(f"{holder}/includes_CUDA.rsp") if "CUDA" in flags else ""
    return _MakeTarget(build, holder, f"{holder}/flags.make", flags, text)


def ninja_name(build: Build) -> str:
    """The file with the statements of the configuration that is built by default."""
    if "Multi" not in build.generator:
        return "build.ninja"
    listed = build.cache.items("CMAKE_CONFIGURATION_TYPES")
    return f"CMakeFiles/impl-{build.cache.value('CMAKE_DEFAULT_BUILD_TYPE') or next(iter(listed), 'Debug')}.ninja"


def ninja_file(build: Build, name: str | None = None) -> mmap.mmap | None:
    """Mapped, not read: it reaches tens of megabytes, of which a few lines matter."""
    path = os.path.join(build.directory or "", name or ninja_name(build))
    if not (build.directory and os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path)):
        return None
    with open(path, "rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


def ninja_unescaped(text: str) -> str:
    return re.sub(r"\$([ :$])", r"\1", text) if "$" in text else text


def ninja_paths(text: str) -> list[str]:
    words = re.findall(r"(?:\$.|[^$ ])+", text) if "$" in text else text.split()
    return [ninja_unescaped(word) for word in words if word not in ("|", "||")]


def _statement(ninja: mmap.mmap | None, sign: bytes, start: int = 0, end: int | None = None) -> str:
    """From a sign in the first line of a statement to its last variable."""
    if ninja is None or (position := ninja.find(sign, start, len(ninja) if end is None else end)) < 0:
        return ""
    stop = ninja.find(b"\n\n", position)
    return os.fsdecode(ninja[position : stop if stop > 0 else len(ninja)])


def _variables(statement: str, names: Iterable[str]) -> str:
    values = dict(re.findall(r"\n  (\w+) = (.*)", statement))
    return ninja_unescaped(" ".join(values.get(name, "") for name in names))


class _NinjaTarget(Target):
    def __init__(self, build: Build, holder: str, ninja: mmap.mmap, start: int, end: int, whole: bool) -> None:
        """The first file of each language stands for the others. With `whole`, `text` has the flags of each file."""
        found = {name: _statement(ninja, f": {name}_COMPILER__".encode(), start, end) for name in LANGUAGES}
        flags = {name: _variables(statement, _COMPILE_PARTS) for name, statement in found.items() if statement}
        lines = re.compile(rb"\n  (?:DEFINES|FLAGS) = (.*)").findall(ninja, start, end) if whole else []
        text = "\n".join((*flags.values(), *map(os.fsdecode, dict.fromkeys(lines))))
        super().__init__(build, holder, ninja_name(build), flags, text)
        # No mapping is kept: reading one is fatal after a configure has shortened the file.
        self._link = _statement(ninja, b"_LINKER__", start, end)

    @cached_property
    def link_text(self) -> str:
        return _variables(self._link, ("LINK_FLAGS", "LINK_PATH", "LINK_LIBRARIES"))

    def _nvcc_rule(self) -> str:
        inputs = self._link.partition("\n")[0]
        objects = (word for word in re.findall(r"(?:\$.|[^$ ])+", inputs) if "_generated_" in word)
        first = next(objects, None) if "_generated_" in inputs else None
        rule = first and _statement(ninja_file(self.build), os.fsencode(f"\nbuild {first}"))
        return _variables(rule, ["COMMAND"]) if rule else inputs


def _section_end(ninja: mmap.mmap, start: int) -> int:
    end = ninja.find(_NEXT_TARGET, start + 1)
    return end if end > 0 else len(ninja)


def _ninja_targets(build: Build, ninja: mmap.mmap) -> Iterator[Target]:
    end = ninja.find(_NEXT_TARGET, 0)
    while 0 <= (start := end) < len(ninja):
        end = _section_end(ninja, start)
        holder = re.search(r"\n  OBJECT_DIR = (.*\.dir)", _statement(ninja, b"\n  OBJECT_DIR = ", start, end))
        if holder:
            yield _NinjaTarget(build, ninja_unescaped(holder[1]).strip('"'), ninja, start, end, whole=True)


def make_holders(build: Build) -> list[str]:
    """Directories of targets that were dropped stay behind, so only the listed ones count."""
    return re.findall(r'"(.*\.dir)/DependInfo\.cmake"', build.generated_text("CMakeFiles/Makefile.cmake"))


def targets(build: Build) -> Iterator[Target]:
    """Every target that compiles or links, one at a time. None for another generator."""
    if "Ninja" not in build.generator:
        yield from filter(None, (_make_target(build, holder) for holder in make_holders(build)))
    elif ninja := ninja_file(build):
        yield from _ninja_targets(build, ninja)


class Generated:
    """Some targets, taken together. They are stale after a failed configure."""

    def __init__(self, members: Sequence[Target], file: str) -> None:
        self.targets = members
        self.file = file
        self.compiles_cuda = any("CUDA" in target.flags for target in members)

    @cached_property
    def compiling(self) -> str:
        return "\n".join(dict.fromkeys(target.text for target in self.targets))

    @cached_property
    def linking(self) -> str:
        return "\n".join(dict.fromkeys(target.link_text for target in self.targets))

    def defines(self, macro: str) -> bool:
        return bool(re.search(rf"(?:-D|#define ){macro}(?![\w])(?![= ]0\b)", self.compiling))

    def linked(self, library: str) -> str | None:
        return linked_library(self.linking, library)


def read_target(build: Build, holder: str) -> Generated | None:
    """One target, by its directory in the build: src/CMakeFiles/name.dir."""
    target = None
    if "Ninja" not in build.generator:
        target = _make_target(build, holder)
    elif (ninja := ninja_file(build)) and (start := ninja.find(os.fsencode(f"\nbuild {holder}/"), 0)) >= 0:
        # A custom command may have its output there too, and stand before the objects.
        start = max(start, ninja.find(os.fsencode(f"\n  OBJECT_DIR = {holder}"), start))
        start = ninja.rfind(b"\nbuild ", 0, start + len(b"\nbuild "))
        target = _NinjaTarget(build, holder, ninja, start, _section_end(ninja, start), whole=False)
    return Generated([target], target.file) if target else None


def read_all_targets(build: Build) -> Generated | None:
    """Every target that is still part of the build. None when they cannot all be read."""
    if "Ninja" in build.generator:
        ninja = ninja_file(build)
        return Generated(list(_ninja_targets(build, ninja)), ninja_name(build)) if ninja else None
    if not build.local or "Makefiles" not in build.generator or len(make_holders(build)) > _MOST_TARGETS:
        return None
    found = list(targets(build))
    return Generated(found, "flags.make") if found else None


def listfiles_read(build: Build) -> list[str]:
    """The files that the last complete configure read, CMake's own modules included."""
    if not build.local or not build.directory:
        return []
    if "Ninja" in build.generator:
        ninja = ninja_file(build, "build.ninja")
        start = ninja.rfind(b": RERUN_CMAKE ", 0) if ninja else -1
        line = os.fsdecode(ninja[start : ninja.find(b"\n", start)]) if ninja and start >= 0 else ""
        names = ninja_paths(line)[2:]
    else:
        listing = build.generated_text("CMakeFiles/Makefile.cmake").partition("CMAKE_MAKEFILE_DEPENDS")[2]
        names = re.findall(r'"(.*)"', listing.partition("\n  )")[0])
    return [os.path.join(build.directory, name) for name in names if os.path.basename(name) != "CMakeCache.txt"]
