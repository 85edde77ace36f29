"""Which project a build is."""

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
