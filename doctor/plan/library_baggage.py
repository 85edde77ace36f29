"""What an install brings besides itself: the other headers in its directory, and the runtimes that it needs."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.compilers import DetectedCompiler, detected_compiler
from doctor.cmake.generated import Target, linked_library, ninja_file
from doctor.facts.case import Case
from doctor.facts.dependencies import prefix_to_use, required
from doctor.facts.installs import same_place
from doctor.facts.memo import once_per_case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.fault import Fault
from doctor.projects.profile import LibrarySearch
from probes.catalog import CATALOG
from probes.elf import ElfFile, read_elf
from probes.files import exists, first_file, names, real, sysroot
from probes.headers import cuda_version
from probes.layouts import layouts, prefix_of
from probes.model import Library, Toolkit
from probes.versions import version_key

_RUNTIMES = ("libstdc++.so.6", "libc.so.6", "libm.so.6")


def _is_implicit(case: Case, directory: str) -> bool:
    """The compiler searches it last, and CMake never names it."""
    return directory.startswith(tuple(f"{sysroot(case.env)}{prefix}/include" for prefix in ("/usr", "/usr/local")))


def is_crowded(case: Case, library: Library) -> bool:
    """It puts the headers of other packages on the include path."""
    directory = library.include_dir
    if not directory or _is_implicit(case, directory):
        return False
    return any(not name.lower().startswith(library.component) for name in names(directory, limit=64))


def _packages_used(case: Case) -> Iterator[tuple[str, str]]:
    """The name and the header directory of each package that the build has found, or will find."""
    for entry in case.cache:
        package, found, _ = entry.name.partition("_INCLUDE")
        if found and entry.type == "PATH" and os.path.isabs(entry.value):
            yield package.partition("_")[0].lower(), entry.value
    if case.outcome == "generated":
        return
    for needed in required(case):
        if needed.entry not in case.cache and (prefix := prefix_to_use(case, needed)):
            yield needed.package_name.lower(), f"{prefix}/include"


def usual_headers(package: str) -> tuple[str, ...]:
    """What stands for it in an include directory."""
    return package, f"{package}.h", f"google/{package}"


def other_release(library: str, prefix: str) -> tuple[str, str] | None:
    """Its soname and that of its twin below a prefix, if they differ: then the twin's headers do not fit it."""
    name = os.path.basename(library).partition(".so")[0] + ".so"
    twin = first_file(f"{directory}/{name}" for directory in layouts(prefix)[0][1])
    ours, theirs = (read_elf(library), read_elf(twin)) if twin and twin != library else (None, None)
    if ours and theirs and ours.soname and theirs.soname and ours.soname != theirs.soname:
        return ours.soname, theirs.soname
    return None


def _libraries_of(package: str, prefix: str) -> Iterator[str]:
    for directory in layouts(prefix)[0][1]:
        found = names(directory, (f"lib{package}.so", f"lib{package}_"))
        yield from (f"{directory}/{name}" for name in found if name.endswith(".so"))


def _comes_first(target: Target, directory: str, header: str) -> bool:
    orders = ([one.directory for one in target.includes(language)] for language in target.flags)
    return any(
        same_place(next((one for one in order if exists(f"{one}/{header}")), None), directory) for order in orders
    )


def shadowing(case: Case, library: Library, toolkit: Toolkit | None, in_use: bool) -> Fault | None:
    """One that the build already uses is at fault only where its directory is known to come first."""
    directory = library.include_dir
    if not directory or not is_crowded(case, library):
        return None
    targets = case.generated.targets if in_use and case.generated else ()
    other = cuda_version(directory)
    foreign = toolkit and toolkit.version and other not in (None, toolkit.version)
    if toolkit and foreign and (not in_use or any(_comes_first(one, directory, "cuda_runtime.h") for one in targets)):
        text = f"lies among the headers of CUDA {other}, and this build uses {toolkit.version}"
        return Fault(ids.HEADERS_SHADOWED, text)
    for package, used in dict.fromkeys(_packages_used(case)):
        header = next((one for one in usual_headers(package) if exists(f"{directory}/{one}")), None)
        if not header or package in ("cuda", *CATALOG) or same_place(used, directory):
            continue
        linking = (one for one in targets if case.profile.known or f"lib{package}" in one.link_text)
        foreseen = not targets and case.profile.known and _is_implicit(case, used)
        if in_use and not foreseen and not any(_comes_first(target, directory, header) for target in linking):
            continue
        clashes = (other_release(one, prefix_of(directory)) for one in _libraries_of(package, prefix_of(used)))
        if sonames := next(filter(None, clashes), None):
            because = Evidence(f"{directory}/{header} goes with {sonames[1]}, and the build links {sonames[0]}")
            return Fault(ids.HEADERS_SHADOWED, f"brings {package} headers that hide those in {used}", (because,))
    return None


@once_per_case
def _compiler(case: Case) -> DetectedCompiler | None:
    return detected_compiler(case.build, "CXX") or detected_compiler(case.build, "C")


@once_per_case
def _runtime(case: Case, soname: str, flags: str) -> str | None:
    """The file that the linker takes for it."""
    compiler = _compiler(case)
    if compiler is None:
        from probes.loader import resolve

        is_system_compiler = not (case.cross_compiling or case.env.get("CXX") or "CMAKE_CXX_COMPILER" in case.cache)
        return resolve(soname, {**case.env, "LD_LIBRARY_PATH": ""}) if is_system_compiler else None
    directories = [
        *re.findall(r"-L\s*(/\S+)", flags),
        *compiler.settings.get("IMPLICIT_LINK_DIRECTORIES", "").split(";"),
    ]
    # libc.so and libm.so are linker scripts.
    name = soname.removesuffix(".6") if "++" in soname else soname
    return first_file(f"{directory}/{name}" for directory in directories if directory)


@once_per_case
def _names_in(case: Case, runtime: str) -> frozenset[bytes]:
    with ElfFile(runtime) as file:
        return file.versions_defined()


def _links_a_program(case: Case, library: Library) -> bool:
    """A shared library links with versions missing, and the program that loads it may bring a newer runtime."""
    ninja = ninja_file(case.build) if "Ninja" in case.build.generator else None
    return any(
        ninja.find(f"_EXECUTABLE_LINKER__{target.name}_".encode(), 0) >= 0
        if ninja
        else "-shared" not in target.link_text
        for target in (case.generated.targets if case.generated else ())
        if linked_library(target.link_text, CATALOG[library.component].stem)
    )


def newer_runtime(case: Case, search: LibrarySearch, library: Library, in_use: bool) -> Fault | None:
    if not library.library or search.loaded_at_run_time:
        return None
    if in_use and not case.profile.known and not _links_a_program(case, library):
        return None
    flags = case.cache.value("CMAKE_EXE_LINKER_FLAGS", case.env.get("LDFLAGS", ""))
    flags += " " + (case.generated.linking if in_use and case.generated else "")
    if "--allow-shlib-undefined" in flags:
        return None
    with ElfFile(library.library) as file:
        needed = file.versions_needed()
    for soname in _RUNTIMES:
        runtime = _runtime(case, soname, flags) if soname in needed else None
        if runtime and (defined := _names_in(case, runtime)):
            lacking = [version for version in needed[soname] if os.fsencode(version) not in defined]
            if not lacking:
                continue
            version = max(lacking, key=version_key)
            because = Evidence(f"the compiler links {real(runtime)}, so no program links with {library.library}")
            return Fault(ids.RUNTIME_TOO_OLD, f"needs {version}, which the compiler's {soname} lacks", (because,))
    return None
