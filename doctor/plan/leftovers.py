"""The settings that the generated files still show, after CMake has deleted the cache that they came from."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.build import Build
from doctor.cmake.cache import Cache, Entry
from doctor.cmake.generated import Generated, read_target
from doctor.facts.architectures import from_flags
from doctor.facts.case import Case
from doctor.facts.installs import toolkit_at
from doctor.facts.searches import ROOT
from doctor.model.report import Edit
from doctor.reading import read_optional
from probes.files import names
from probes.layouts import prefix_of


def _generator(case: Case) -> str:
    has_ninja = os.path.isfile(f"{case.build.directory}/build.ninja")
    return case.build.generator or ("Ninja" if has_ninja else "Unix Makefiles")


def _last_generated(case: Case) -> Generated | None:
    known = {"CMAKE_GENERATOR": _generator(case), "CMAKE_CACHEFILE_DIR": case.build.build_dir}
    cache = Cache({name: Entry(name, "INTERNAL", value) for name, value in known.items()})
    return (
        read_target(Build(cache, case.build.directory, local=True), case.profile.target)
        if case.profile.target
        else None
    )


def was_reset(case: Case) -> bool:
    """Nothing else removes the result of a search whose library the last generated build links."""
    if not case.build.configured:
        return os.path.isfile(f"{case.build.directory}/cmake_install.cmake")
    specs = case.profile.features.values() if case.outcome == "failed" else ()
    unsearched = [
        spec.linked for spec in specs if spec.linked and spec.search and spec.search.include not in case.cache
    ]
    has_links = any(entry.name.endswith("_LIB_DEPENDS") for entry in case.cache)
    old = _last_generated(case) if unsearched and not has_links else None
    return old is not None and any(map(old.linked, unsearched))


def _compilers(case: Case) -> Iterator[Edit]:
    """Those that were detected last are the new ones."""
    folder = f"{case.build.directory}/CMakeFiles"
    for version in names(folder, tuple("234"))[-1:]:
        for language in ("C", "CXX"):
            entry = f"CMAKE_{language}_COMPILER"
            found = re.search(rf'set\({entry} "(.+)"', read_optional(folder, version, f"CMake{language}Compiler.cmake"))
            if found and os.path.isfile(found[1]) and os.path.basename(found[1]) not in ("cc", "c++"):
                yield Edit(entry, found[1])


def recovered_settings(case: Case) -> Iterator[Edit]:
    yield from (Edit("CMAKE_GENERATOR", _generator(case)), *_compilers(case))
    if (old := _last_generated(case)) is None:
        return
    for name, spec in case.profile.features.items():
        file = old.linked(spec.linked) if spec.linked else None
        path = next((item for item in old.targets[0].link_items if file and item.endswith("/" + file)), None)
        yield from (Edit(switch.name, switch.text()) for switch in spec.switches if file)
        if name == "cuda" and (toolkit := toolkit_at(case, path)) and case.profile.toolkit.find_cuda:
            yield Edit(ROOT, toolkit.prefix)
        elif path and spec.search and spec.search.library and not case.cache.found(spec.search.library):
            yield from (Edit(spec.search.include, f"{prefix_of(path)}/include"), Edit(spec.search.library, path))
    script = old.targets[0].nvcc_script
    built = from_flags(" ".join(script.words) if script else old.compiling)
    yield from case.profile.architectures.write(built) if built.codes else ()
