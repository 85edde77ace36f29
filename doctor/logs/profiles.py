"""The profile of the project that a log comes from."""

from collections.abc import Iterable

from doctor.cmake.build import Build
from doctor.cmake.cache import Cache, Entry
from doctor.projects.profile import Profile
from doctor.projects.registry import PROFILES

MODULES = {module.__name__.rpartition(".")[2]: module for module in PROFILES}
"""By project id."""
_FORK_OF = {"nvcaffe": "caffe"}


def stand_in_build(missing: Iterable[str] = ()) -> Build:
    """All that a log tells of the cache: the searches that failed. A profile tells forks apart by their names."""
    return Build(Cache({name: Entry(name, "PATH", f"{name}-NOTFOUND") for name in missing}), None, local=False)


def profile_named(project: str, missing: Iterable[str] = ()) -> Profile | None:
    return MODULES[project].profile(stand_in_build(missing)) if project in MODULES else None


def may_be_from(project: str, build_project: str) -> bool:
    """Whether a log that shows `project` fits the build. Few logs tell a fork from its original."""
    shown, built = (_FORK_OF.get(name, name) for name in (project, build_project))
    return project == "other" or built == (shown if shown in MODULES else "other")
