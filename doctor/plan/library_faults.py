"""What can be wrong with an install of a library, and with the entries that name one."""

import os
import re

from doctor.cmake.cache import is_true
from doctor.facts.case import Case
from doctor.facts.searches import result_entries
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.fault import Fault, cpu_fault, missing_path, version_fault
from doctor.plan.library_calls import accepted_versions, missing_functions
from doctor.projects.profile import LibrarySearch
from probes.catalog import CATALOG
from probes.model import Library, Toolkit
from probes.versions import version_key


def has_link_name(library: Library) -> bool:
    """find_library looks for libnccl.so; a wheel has only libnccl.so.2."""
    return not re.search(r"\.so\.[^/]+$", library.library or ".so.0")


def wants_static(case: Case, search: LibrarySearch) -> bool:
    if search.static_switch:
        asked = (is_true(ask.value) for ask in case.wishes.settings if ask.name == search.static_switch)
        return next(asked, case.cache.is_on(search.static_switch))
    return not case.profile.known and case.cache.value(search.library or "").endswith(".a")


def _unloadable(case: Case, library: Library) -> list[str]:
    if not case.build.local or not library.needs:
        return []
    from probes.loader import resolve

    beside = [os.path.dirname(library.library or "")]
    return [name for name in library.needs if not resolve(name, case.env, runpath=beside)]


def _cuda_fault(case: Case, library: Library, toolkit: Toolkit | None) -> Fault | None:
    major = version_key(toolkit and toolkit.version)[:1]
    if not toolkit or not major:
        return None
    built_for = version_key(library.cuda)[:1] or CATALOG[library.component].cuda_majors_of(library.version)
    if not built_for or major[0] in built_for:
        return None
    text = (
        f"is built for CUDA {library.cuda or ' or '.join(map(str, built_for))}, and this build uses {toolkit.version}"
    )
    because = tuple(Evidence(f"it needs {name}, which the loader does not find") for name in _unloadable(case, library))
    return Fault(ids.CUDA_MISMATCH, text, because, tolerable=not because)


def card_to_serve(case: Case) -> int | None:
    """Among the cards that were only detected, an old one may be there for the display."""
    return min(case.named_gpus) if case.named_gpus else max(case.gpus, default=None)


def _card_fault(case: Case, library: Library) -> Fault | None:
    oldest = CATALOG[library.component].oldest_card_of(library.version)
    if oldest and (card := card_to_serve(case)) and card < oldest:
        return Fault(ids.GPU_UNSUPPORTED, f"does not run on sm_{card}: it needs sm_{oldest} or later")
    return None


def _release_fault(case: Case, search: LibrarySearch, library: Library) -> Fault | None:
    if fault := version_fault("library", library.version, search.versions, case.profile.name):
        return fault
    accepted = accepted_versions(case.build, library.component, search)
    fault = version_fault("library", library.version, accepted, case.profile.name)
    return fault._replace(stops_configure=False) if fault else _card_fault(case, library)


def _files_fault(
    case: Case, search: LibrarySearch, library: Library, toolkit: Toolkit | None, in_use: bool
) -> Fault | None:
    if not case.build.local:
        return None
    from doctor.plan.library_baggage import newer_runtime, shadowing

    return (
        missing_functions(case.build, search, library)
        or shadowing(case, library, toolkit, in_use)
        or newer_runtime(case, search, library, in_use)
    )


def unfit(
    case: Case, search: LibrarySearch, library: Library, toolkit: Toolkit | None, in_use: bool = False
) -> Fault | None:
    """Why this install cannot serve this build, however the entries are set."""
    if case.build.local and not library.include_dir:
        return Fault(ids.LIBRARY_INCOMPLETE, "has no header: it is the run-time package alone")
    if case.build.local and search.library and not library.library:
        return Fault(ids.LIBRARY_INCOMPLETE, "has a header and no library")
    if library.mismatched:
        text = f"pairs the header of {library.header_version} with the library of {library.library_version}"
        because = (Evidence(f"the header is in {library.include_dir}"), Evidence(f"the library is {library.library}"))
        return Fault(ids.HEADER_LIBRARY_MISMATCH, text, because, stops_configure=search.bundled is not None)
    is_static = library.static_library or (library.library or "").endswith(".a")
    if case.build.local and wants_static(case, search) and not is_static:
        return Fault(ids.LIBRARY_INCOMPLETE, "has no static library, which this build asks for")
    if search.directory_hint and not has_link_name(library):
        return Fault(
            ids.LIBRARY_INCOMPLETE, f"has no lib{CATALOG[library.component].stem}.so, the only name that is searched"
        )
    fault = cpu_fault(case, library.cpu) or _release_fault(case, search, library) or _cuda_fault(case, library, toolkit)
    if fault and not fault.tolerable:
        return fault
    return _files_fault(case, search, library, toolkit, in_use) or fault


def fault_in_build(case: Case, search: LibrarySearch, library: Library, toolkit: Toolkit | None) -> Fault | None:
    """What is wrong with the library as this build has it. CMake checks none of what it is told."""
    cache = case.cache
    for entry in result_entries(search):
        if gone := missing_path(case, entry):
            return Fault(ids.PATH_MISSING, "is not where the build looks for it", (gone,), entry == search.include)
    if case.build.local and not library.include_dir:
        header = CATALOG[library.component].header
        text = f"{search.include} is {cache.value(search.include)}, which is not a directory with {header}"
        return Fault(ids.PATH_MISSING, "is not where the build looks for it", (cache.cite(search.include, text),), True)
    if case.build.local and search.library and not library.library:
        value = cache.value(search.library)
        if not os.path.dirname(value):
            return None  # A bare name is for the linker to find.
        because = cache.cite(search.library, f"{search.library} is {value}, which is not a library file")
        return Fault(ids.PATH_MISSING, "is not where the build looks for it", (because,))
    return unfit(case, search, library, toolkit, in_use=True)
