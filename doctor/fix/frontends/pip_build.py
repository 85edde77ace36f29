"""What pip was asked to do, as far as the build that it left behind tells."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from doctor.cmake.build import Build
from doctor.fix.command import on_path, placeholder
from doctor.fix.frontends.pip_command import from_index
from doctor.reading import read_optional

_TEMPORARY = re.compile(r"[/\\](?:pip-(?:build-env|install|req-build|wheel|download)-|builds-v\d+[/\\]|build-env-)")
_UNPACKED = re.compile(r"/pip-(?:install|wheel|download)-[^/]+/([^/]+?)(?:_[0-9a-f]{32})?(?:/|$)")
_UV_UNPACKED = re.compile(r"/sdists-v\d+/(?:pypi|index/[^/]+)/([^/]+)/")


class PipBuild(NamedTuple):
    pip: tuple[str, ...]
    target: tuple[str, ...]
    """What follows `install`: the options that it was given, and the package."""
    keeps_build_dir: bool
    is_core: bool
    """scikit-build-core, rather than the older scikit-build."""


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.search(path))


def split_arguments(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []


def recorded_arguments(build: Build) -> list[str]:
    """The older scikit-build writes down what it gave CMake."""
    try:
        return [str(word) for word in json.loads(build.generated_text("CMakeSpec.json"))["args"][1:]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _pip(build: Build, env: Mapping[str, str]) -> tuple[str, ...]:
    """The package must go into the Python that it was built for."""
    python = build.cache.found("Python_EXECUTABLE", "PYTHON_EXECUTABLE", "Python3_EXECUTABLE") or ""
    if re.search(r"/builds-v\d+/", python):
        return ("uv", "pip")
    if not python or is_temporary(python) or (build.local and not os.path.isfile(python)):
        return ("pip",)
    beside = os.path.dirname(on_path("pip", env) or "") == os.path.dirname(python)
    return ("pip",) if beside else (python, "-m", "pip")


def _project_directory(build: Build) -> str:
    """pyproject.toml may name a subdirectory as CMake's source."""
    directory = build.source_dir
    while build.local and directory != os.path.dirname(directory):
        if any(os.path.isfile(os.path.join(directory, name)) for name in ("pyproject.toml", "setup.py")):
            return directory
        directory = os.path.dirname(directory)
    return build.source_dir


def _package(build: Build) -> tuple[str, ...]:
    cache, source = build.cache, build.source_dir
    if unpacked := _UNPACKED.search(source) or _UV_UNPACKED.search(source):
        version = cache.found("SKBUILD_PROJECT_VERSION_FULL", "SKBUILD_PROJECT_VERSION") or ""
        return from_index(unpacked[1], version)
    if is_temporary(source) or (build.local and not build.has_source):
        # pip unpacked an archive or cloned an address, and nothing records which.
        return (placeholder("WHAT_YOU_INSTALLED"),)
    return (*(["-e"] if cache.value("SKBUILD_STATE") == "editable" else []), _project_directory(build))


def _has_own_backend(build: Build) -> bool:
    """Without isolation, the backend is among the packages of the Python that it builds for."""
    if "SKBUILD_CORE_VERSION" not in build.cache:
        return not is_temporary(build.cache.value("CMAKE_MODULE_PATH"))
    recorded = build.generated_text(".skbuild-info.json") + build.generated_text("CMakeInit.txt")
    paths = " ".join(map(build.cache.value, ("CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH", "Python_EXECUTABLE")))
    seen = recorded or "-packages" in paths
    return bool(seen) and not re.search(r"build-env-|builds-v\d", recorded + paths)


def read_pip_build(build: Build, env: Mapping[str, str]) -> PipBuild:
    is_core = "SKBUILD_CORE_VERSION" in build.cache
    in_own_temporary = bool(re.search(r"/tmp\w{8}/build$", build.build_dir)) or is_temporary(build.build_dir)
    options = ["--no-build-isolation"] if _has_own_backend(build) else []
    settings = read_optional(_project_directory(build), "pyproject.toml") if build.has_source else ""
    if is_core and not in_own_temporary and not re.search(r"(?m)^\s*build-dir\s*=", settings):
        options.append(f"--config-settings=build-dir={build.build_dir}")
    return PipBuild(_pip(build, env), (*options, *_package(build)), not in_own_temporary, is_core)
