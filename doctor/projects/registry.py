"""Which project a build is."""

import os
import re

from doctor.cmake.build import Build
from doctor.projects import caffe, nvcaffe, other, paddle, pytorch
from doctor.projects.profile import Profile

PROFILES = (nvcaffe, caffe, pytorch, paddle)
"""Modules with matches(build, name), profile(build) and LOG_SIGNS (patterns), the more particular first."""


def project_name(build: Build) -> str:
    """Empty when neither the cache nor the source tells: CMake 4 refuses old projects before project() runs."""
    if name := build.cache.value("CMAKE_PROJECT_NAME"):
        return name
    call = re.search(r'^\s*project\s*\(\s*"?([\w.+-]+)', build.source_text("CMakeLists.txt"), re.I | re.M)
    if call:
        return call[1]
    named = (entry.name for entry in build.cache if entry.type == "STATIC" and entry.name.endswith("_SOURCE_DIR"))
    return next(named, "").removesuffix("_SOURCE_DIR")


def profile_for(build: Build) -> Profile:
    name = project_name(build)
    for module in PROFILES:
        if module.matches(build, name):
            profile: Profile = module.profile(build)
            return profile
    return other.profile(build, name)


def added_project(build: Build) -> tuple[Build, Profile] | None:
    """A project with a profile that another has taken in with add_subdirectory(), and the build as it sees it."""
    projects = (
        one.name.removesuffix("_BINARY_DIR")
        for one in build.cache
        if one.type == "STATIC" and "_BINARY_DIR" in one.name
    )
    for name in projects:
        inner = build.of_project(name)
        if inner.project_dir and (module := next((one for one in PROFILES if one.matches(inner, name)), None)):
            profile: Profile = module.profile(inner)
            below = os.path.relpath(build.cache.value(f"{name}_BINARY_DIR"), build.build_dir or ".").replace(
                os.sep, "/"
            )
            python = profile.python
            if python and python.optional_target:
                python = python._replace(optional_target=f"{below}/{python.optional_target}")
            target = profile.target and f"{below}/{profile.target}"
            return inner, profile._replace(target=target, python=python, setup_py_reads=None)
    return None
