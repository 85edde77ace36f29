"""The installs at a list of places, each listed once."""

import os
from collections.abc import Iterator

from probes.catalog import CATALOG, GpuLibrary
from probes.files import exists, file_identity, first_file, identity, names, real
from probes.layouts import Layout, layouts, prefix_of, settled, site_packages
from probes.library import inspect_library, library_in
from probes.model import Library, Toolkit
from probes.nvcc import nvcc_in
from probes.places import Place
from probes.toolkit import inspect_toolkit, toolkit_at

_WHEEL_DIRS = [directory for row in CATALOG.values() for directory in row.wheel_dirs]


def with_wheels(places: list[Place]) -> list[Place]:
    """Each directory once, followed by the directories of NVIDIA's wheels in it."""
    unique: dict[object, Place] = {}
    for place in places:
        if _add(unique, place):
            for site in site_packages(place.prefix):
                toolkits = [f"nvidia/{name}" for name in names(f"{site}/nvidia", ("cu1", "cu2", "cuda_runtime"))]
                for prefix in filter(exists, [f"{site}/{wheel}" for wheel in (*toolkits, *_WHEEL_DIRS)]):
                    _add(unique, place._replace(prefix=prefix))
    return list(unique.values())


def _add(unique: dict[object, Place], place: Place) -> bool:
    key = identity(place.prefix)
    if key is None or key in unique:
        return False
    unique[key] = place._replace(prefix=settled(place.prefix))
    return True


def find_toolkits(places: list[Place]) -> list[Toolkit]:
    found: dict[object, Toolkit] = {}
    for place in places:
        if identity(place.prefix) in found:
            continue
        toolkit = toolkit_at(place.prefix, place.found_via)
        if not toolkit and (wrapper := nvcc_in(place.prefix)):
            toolkit = inspect_toolkit(wrapper, place.found_via)
        if toolkit:
            found.setdefault(identity(toolkit.prefix), toolkit._replace(named=place.named))
    return list(found.values())


def with_layouts(places: list[Place]) -> list[tuple[Place, Layout]]:
    """A directory without any holds the files itself."""
    return [
        (place, layout)
        for place in places
        for layout in [row for row in layouts(place.prefix) if any(row)] or [((place.prefix,), (place.prefix,))]
    ]


def find_libraries(row: GpuLibrary, places: list[tuple[Place, Layout]]) -> list[Library]:
    copies: dict[tuple[str, object, object], list[Library]] = {}
    for place, layout in places:
        for library in _libraries_in(row, place, layout):
            copies.setdefault(_files(library), []).append(library)
    # A header or a library alone is no install of its own when it is part of a whole one.
    whole = [(component, header, file) for component, header, file in copies if header and file]
    for component, header, file in whole:
        for half in ((component, header, None), (component, None, file)):
            copies[component, header, file] += copies.pop(half, [])
    return [_best(same) for same in copies.values()]


def _libraries_in(row: GpuLibrary, place: Place, layout: Layout) -> Iterator[Library]:
    def below(directories: tuple[str, ...]) -> list[str]:
        return [path for one in directories for name in row.subdirectories if exists(path := f"{one}/{name}")]

    include_dirs, library_dirs = layout
    header = first_file([f"{directory}/{row.header}" for directory in (*include_dirs, *below(include_dirs))])
    include_dir = os.path.dirname(header) if header else None
    for directories in (library_dirs, *((directory,) for directory in below(library_dirs))):
        file = library_in(row, directories, include_dir)
        if header or file:
            library = inspect_library(row.name, include_dir, file, place.found_via)
            # Projects have headers of their own with these names.
            if file or library.header_version:
                yield library._replace(named=place.named)


def _files(library: Library) -> tuple[str, object, object]:
    header = library.include_dir and file_identity(f"{library.include_dir}/{CATALOG[library.component].header}")
    return library.component, header, library.library and file_identity(library.library)


def _best(same: list[Library]) -> Library:
    """Of the spellings of one install: whole, linkable by -l, named by the user, and where the file really is."""
    if len(same) == 1:
        return same[0]

    def drawbacks(library: Library) -> tuple[bool, ...]:
        file = library.library or ""
        by_link = not file or real(library.prefix) != prefix_of(real(file))
        return not (file and library.include_dir), not file.endswith(".so"), not library.named, by_link

    credited = next((library for library in same if library.named), min(same, key=drawbacks))
    return min(same, key=drawbacks)._replace(named=credited.named, found_via=credited.found_via)
