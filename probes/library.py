"""Describes one header directory and one library file of a library of the catalogue."""

import os

from probes import binaries, headers
from probes.catalog import CATALOG, GpuLibrary
from probes.files import absolute, first_file, names, real
from probes.layouts import packaging_of, prefix_of
from probes.model import Library
from probes.versions import leading_version


def inspect_library(
    component: str, include_dir: str | None, library: str | None, found_via: str = "the build"
) -> Library:
    """The two may be of different installs. One that is missing leaves its fields None."""
    row = CATALOG[component]
    named_path = (os.path.dirname(library) if library else None) or include_dir
    include_dir = absolute(include_dir) if include_dir and first_file([f"{include_dir}/{row.header}"]) else None
    library = absolute(library) if library and first_file([library]) else None
    anchor = library or include_dir or named_path
    prefix = prefix_of(anchor) if anchor else ""
    binary = binaries.read_library(row, library) if library else binaries.Binary()
    directory = os.path.dirname(library or "")
    return Library(
        component,
        prefix,
        found_via,
        packaging_of(prefix) if prefix else "directory",
        include_dir=include_dir,
        header_version=headers.library_version(row, include_dir) if include_dir else None,
        library=library,
        library_version=binary.version,
        static_library=first_file([f"{directory}/lib{row.stem}_static.a"]) if library else None,
        cuda=binary.cuda or (_cuda_by_place(row, library) if library and row.needs_cuda else None),
        cpu=binary.cpu,
        needs=binary.needs,
        parts=_parts(row, directory) if library else {},
    )


def library_in(row: GpuLibrary, directories: tuple[str, ...], include_dir: str | None) -> str | None:
    """The file to link. Of several sonames, the one that goes with the header."""
    stem = row.stem
    if found := first_file([f"{directory}/lib{stem}.so" for directory in directories]):
        return found
    files = [f"lib{stem}.so.{major}" for major in row.sonames]
    if include_dir:
        major = leading_version(headers.library_version(row, include_dir), 1)
        # Copying an install without its links leaves only the full file name.
        versioned = sorted({name for directory in directories for name in names(directory, f"lib{stem}.so.")})
        versioned.sort(key=lambda name: leading_version(name, 1) != major)
        files = [*versioned, f"{stem}.lib", f"lib{stem}.dylib", f"lib{stem}_static.a"]
    return first_file([f"{directory}/{file}" for file in files for directory in directories])


def _cuda_by_place(row: GpuLibrary, library: str) -> str | None:
    """For a file that does not tell: the lib/12.4/x64 of Windows, the toolkit around it, or its package's record."""
    if library.endswith(f"/x64/{row.stem}.lib"):
        release = library.split("/")[-3]
        if release[:1].isdigit():
            return leading_version(release, 2)
    if row.in_toolkit:
        beside = os.path.dirname(os.path.dirname(real(library)))
        # CUPTI has a prefix of its own, extras/CUPTI.
        versions = (headers.cuda_version(f"{root}/include") for root in (beside, beside.partition("/extras/")[0]))
        if version := next(filter(None, versions), None):
            return version
    from probes.metadata import recorded_cuda_major

    return recorded_cuda_major(row, prefix_of(real(library)))


def _parts(row: GpuLibrary, directory: str) -> dict[str, str | None]:
    files = {part: names(directory, f"lib{part}.so") for part in row.parts}
    found = {part: first_file(f"{directory}/{name}" for name in files[part]) for part in files}
    return {part: binaries.read_binary(path).version for part, path in found.items() if path}
