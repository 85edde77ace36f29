"""What a configure would fetch that the real build has not fetched yet."""

import glob
import os
from collections.abc import Iterator
from itertools import pairwise

from doctor.cmake.build import Build
from doctor.reading import read_optional
from doctor.replay.slicing.run import Run

_SOURCE_DIR = "FETCHCONTENT_SOURCE_DIR_"
_ORIGINS = ("URL", "URL_HASH", "URL_MD5", "GIT_REPOSITORY", "GIT_TAG", "SVN_REPOSITORY", "HG_REPOSITORY")


def _origins(run: Run, event: int) -> dict[str, str]:
    words = run.values(event)
    return {key: value for key, value in pairwise(words) if key in _ORIGINS}


def fetched(build: Build) -> dict[str, str]:
    """The sources that FetchContent has, by the entry that makes it use them without asking the network."""
    cache = build.cache
    unset = (entry.name for entry in cache if entry.name.startswith(_SOURCE_DIR) and not entry.value)
    base = cache.value("FETCHCONTENT_BASE_DIR")
    places = {name: f"{base}/{name.removeprefix(_SOURCE_DIR).lower()}-src" for name in unset}
    return {name: path for name, path in places.items() if os.path.isdir(path) and os.listdir(path)}


def outdated(build: Build, run: Run) -> Iterator[str]:
    """The entries of those that this run declares with another origin. The first declaration counts."""
    declared = {run.first(event): event for event in reversed(run.events_of("fetchcontent_declare"))}
    for name, event in declared.items():
        files = [f"{build.cache.value('FETCHCONTENT_BASE_DIR')}/{name.lower()}-subbuild/CMakeLists.txt"]
        files += glob.glob(f"{glob.escape(build.build_dir)}/CMakeFiles/fc-*/{glob.escape(name.lower())}/*.*")
        record = "".join(map(read_optional, files))
        if not all(value.rpartition("=")[2] in record for value in _origins(run, event).values()):
            yield _SOURCE_DIR + name.upper()


def untried(run: Run, has_network: bool, at_build_time: bool = True) -> Iterator[str]:
    """Those that only the build starts, and those that a sandbox without network could not."""
    stamps = [run.args(event)[1] for event in run.events_of("configure_file") if "info.txt" in run.args(event)[1]]
    for event in run.events_of("externalproject_add") if at_build_time else ():
        origin = next((value for key, value in _origins(run, event).items() if key.endswith(("URL", "ORY"))), "")
        own = (path for path in stamps if os.path.basename(path).startswith(run.first(event) + "-"))
        record = "".join(map(read_optional, own))
        is_new = not all(value.rpartition("=")[2] in record for value in _origins(run, event).values())
        if origin and is_new and not os.path.exists(origin.removeprefix("file://")):
            yield origin
    for event in () if has_network else run.events_of("file"):
        if run.first(event) == "DOWNLOAD":
            _, address, *rest = run.values(event)
            if not address.startswith("file:") and not (rest and os.path.exists(rest[0])):
                yield address
