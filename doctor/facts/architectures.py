"""Where nvcc's architectures come from: flags that the user wrote, and the commands that the project generated."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.searches import COMPILER, NVCC_FLAG_ENTRIES
from doctor.projects.architectures import Architectures, Code, codes_in

OPTION = (
    r"""(?<![^\s;])["']?(?:-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code)[ =;]+"""
    r"(?:[^\s;]| (?=\d))+[ ;]*"
)
_READ_BY_NVCC = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
_NAME = r"(?:sm|compute|lto)_\d{2,3}[af]?"
_WELL_FORMED = rf"\S+ (?:arch=)?{_NAME}(?:,(?:code=)?{_NAME})*"


def options_in(flags: str) -> list[str]:
    """Each in one spelling: "-gencode arch=compute_80,code=sm_80"."""
    found = (re.sub(r"""["'\\\[\]]""", "", option).strip(" ;") for option in re.findall(OPTION, flags))
    spelt = (re.sub(r"[ =;]+", " ", option, count=1) for option in found)
    return [option for option in spelt if re.search(r"(?:sm|compute)_| (?:[\d.]+[af]?|native|all(?:-major)?)$", option)]


def is_garbled(option: str) -> bool:
    """Such as compute_8.6. What has a variable in it is left to whoever expands that."""
    return not re.fullmatch(_WELL_FORMED, option) and bool(codes_in(option)) and "$" not in option


def compiled_codes(options: Iterable[str]) -> set[Code]:
    """What ends up in the program."""
    options = list(options)
    has_code = any(option.startswith(("-code", "--gpu-code")) for option in options)
    codes: set[Code] = set()
    for option in options:
        is_arch = option.startswith(("-arch", "--gpu-arch"))
        for word in () if is_arch and has_code else option.rpartition("code=")[2].split(","):
            kinds = (True,) if "compute_" in word else (False, True) if is_arch else (False,)
            codes |= {code._replace(ptx=ptx) for code in codes_in(word) for ptx in kinds}
    return codes


def from_flags(flags: str) -> Architectures:
    return Architectures().with_codes(compiled_codes(options_in(flags)))


class Flags(NamedTuple):
    name: str
    value: str
    exported: bool = False

    @property
    def is_standard(self) -> bool:
        """It is known to reach nvcc."""
        return self.exported or self.name.startswith(NVCC_FLAG_ENTRIES)


@lru_cache(maxsize=4)
def written_flags(case: Case) -> tuple[Flags, ...]:
    """The entries and variables that hold architecture options."""
    build_type = case.cache.value("CMAKE_BUILD_TYPE").upper()
    in_use = {name + suffix for name in NVCC_FLAG_ENTRIES for suffix in ("", f"_{build_type}")}
    found = [
        Flags(entry.name, entry.value)
        for entry in case.cache
        if entry.type in ("STRING", "UNINITIALIZED")
        and ("-arch" in entry.value or "code" in entry.value or "--gpu-" in entry.value)
        if entry.name in in_use or not entry.name.startswith(("CMAKE_", *NVCC_FLAG_ENTRIES))
    ]
    # CMake reads CUDAFLAGS until it has cached its own flags, and again when it has to detect the compiler.
    reads_flags = case.profile.toolkit.language and not detected_compiler(case.build, "CUDA")
    variables = (*_READ_BY_NVCC, *(["CUDAFLAGS"] if "CUDAFLAGS" in case.env and reads_flags else []))
    variables += case.profile.toolkit.flag_variables
    found += [Flags(name, case.env[name], exported=True) for name in variables if name in case.env]
    return tuple(flags for flags in found if options_in(flags.value))


def _generated_lines(case: Case) -> Iterator[tuple[str, str]]:
    for target in case.generated.targets if case.generated else ():
        yield from ((target.file, line) for line in target.text.splitlines() if "-arch" in line or "code" in line)
        if "CUDA" not in target.flags and case.profile.toolkit.find_cuda and (script := target.nvcc_script):
            yield script.file, " ".join(script.words)


class Commands(NamedTuple):
    """The architecture options of the generated commands."""

    file: str = ""
    own: tuple[str, ...] = ()
    """Those that the project made."""
    passed_on: frozenset[str] = frozenset()
    """Those that it took from flags in the cache."""

    @property
    def garbled(self) -> str | None:
        return next(filter(is_garbled, self.own), None)

    @property
    def names(self) -> set[str]:
        """All that nvcc must know: also one that it only compiles through, as in arch=compute_30,code=sm_50."""
        return {code.name for code in codes_in(" ".join(self.own))}


@lru_cache(maxsize=4)
def generated_commands(case: Case) -> Commands:
    shown = (one for one in written_flags(case) if not one.exported or one.name in case.profile.toolkit.flag_variables)
    written = [option for flags in shown for option in options_in(flags.value)]
    first, own, passed_on = "", list[str](), set[str]()
    for line, file in {line: file for file, line in _generated_lines(case)}.items():
        options = options_in(line)
        first = first or (file if options else "")
        for option in written:
            if option in options:
                options.remove(option)
                passed_on.add(option)
        own += options
    return Commands(first, tuple(dict.fromkeys(own)), frozenset(passed_on))


def effective_flags(case: Case) -> list[Flags]:
    """An entry of the project's own counts only where the generated commands have what it holds."""
    return [
        flags
        for flags in written_flags(case)
        if flags.is_standard or generated_commands(case).passed_on.intersection(options_in(flags.value))
    ]


def compiler_check_failed(case: Case) -> bool:
    """CMake has an nvcc, and stopped before it knew that it works."""
    has_files = case.build.directory is not None and bool(case.cache.found(COMPILER))
    if case.outcome != "failed" or not has_files:
        return False
    compiler = detected_compiler(case.build, "CUDA")
    return compiler is None or compiler.settings.get("COMPILER_WORKS") not in ("1", "TRUE")
