"""A configure from an empty cache that keeps the user's settings, where no change to the cache would do."""

import os
import re
from collections.abc import Iterator, Mapping

from doctor.cmake.build import Build, is_build_tree
from doctor.cmake.cache import FILE_NAME, Cache, Entry, parse_cache
from doctor.cmake.driven import driven_by_pip
from doctor.cmake.locate import moved_source
from doctor.facts.case import Case, Restart
from doctor.facts.dependencies import conda_compiler, found_at, prefix_with, required, system_prefixes
from doctor.fix.command import on_path
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.leftovers import recovered_settings, was_reset
from doctor.reading import read_optional
from probes.cpus import MULTIARCH
from probes.files import names, path_list

_COMPILERS = {"CMAKE_C_COMPILER": ("gcc", "cc", "clang"), "CMAKE_CXX_COMPILER": ("g++", "c++", "clang++")}
_FLAGS = {"CFLAGS": "CMAKE_C_FLAGS", "CXXFLAGS": "CMAKE_CXX_FLAGS", "LDFLAGS": "CMAKE_*_LINKER_FLAGS"}
_GENERATORS = {"Unix Makefiles": "make", "Ninja": "ninja"}
_REFUSES_IN_SOURCE = r'(?:SOURCE|BINARY)_DIR\}?"?\s+STREQUAL\s+\S*(?:BINARY|SOURCE)_DIR[^)]*\)\s*message\(\s*FATAL'
_DEFAULT_PLACES = re.compile(r"/(?:usr/(?:local/)?)?(?:include|lib|lib64|bin|share)(?:/|$)")


def _case_of(case: Case, cache: Cache, source: str, directory: str) -> Case:
    """A cache as if it had been made in these directories."""
    old = Build(cache, None, local=False)
    moves = {old.build_dir: directory, old.source_dir: source}
    pattern = re.compile(f"(?:{'|'.join(map(re.escape, sorted(moves, key=len, reverse=True)))})(?![^/;\\s])")
    entries = {one.name: one._replace(value=pattern.sub(lambda found: moves[found[0]], one.value)) for one in cache}
    entries["CMAKE_CACHEFILE_DIR"] = Entry("CMAKE_CACHEFILE_DIR", "INTERNAL", directory)
    entries["CMAKE_HOME_DIRECTORY"] = Entry("CMAKE_HOME_DIRECTORY", "INTERNAL", source)
    return Case(Build(Cache(entries, cache.properties), directory, local=True), case.request, case.other_builds)


def _moved(case: Case) -> Restart | None:
    build = case.build
    if not build.configured or build.has_source or not is_build_tree(build.directory) or not build.cache.whole:
        return None
    source, directory = moved_source(build), str(build.directory)
    if source is None:
        return None
    changes = (("CMAKE_CACHEFILE_DIR", build.build_dir, directory), ("CMAKE_HOME_DIRECTORY", build.source_dir, source))
    because = tuple(
        case.cache.cite(name, f"the cache has {old}, and it is now {new}") for name, old, new in changes if old != new
    )
    title = f"the {'source' if build.local else 'build'} directory was moved, renamed or copied, and CMake refuses that"
    return Restart(ids.BUILD_MOVED, title, because, _case_of(case, case.cache, source, directory))


def _stray_cache(case: Case) -> Restart | None:
    """`cmake ..` takes a source tree with a cache in it for the build directory, wherever it is run."""
    build, source = case.build, case.build.source_dir
    if not build.has_source or not os.path.isfile(stray := os.path.join(source, FILE_NAME)):
        return None
    if os.path.realpath(source) == os.path.realpath(build.build_dir):
        refuses = case.outcome == "failed" and re.search(_REFUSES_IN_SOURCE, build.source_text("CMakeLists.txt"))
        if not refuses or os.path.lexists(f"{source}/build/{FILE_NAME}"):
            return None
        title = f"{case.profile.name} refuses to be configured in its source directory"
        return Restart(ids.STRAY_CACHE, title, (), _case_of(case, case.cache, source, f"{source}/build"))
    if build.configured or (cache := parse_cache(read_optional(stray))) is None:
        return None
    title = f"`cmake ..` configures {source} instead of {build.build_dir}"
    because = (Evidence(f"{stray} is left from a run in the source tree; with -S and -B, CMake ignores it"),)
    return Restart(ids.STRAY_CACHE, title, because, _case_of(case, cache, source, build.build_dir))


def _cache_reset(case: Case) -> Restart | None:
    if not case.build.has_source or not was_reset(case):
        return None
    title = "the cache was deleted, as CMake does when the compiler changes, and your settings went with it"
    because = (Evidence("the generated files show only the GPU settings and the compiler; repeat any other option"),)
    return Restart(ids.CACHE_RESET, title, because, case, tuple(recovered_settings(case)))


def _system_compilers(case: Case) -> list[Edit]:
    places = {"PATH": os.pathsep.join(f"{prefix}/bin" for prefix in system_prefixes(case))}
    pairs = ([on_path(name, places) for name in pair] for pair in zip(*_COMPILERS.values(), strict=True))
    return [Edit(*edit) for edit in zip(_COMPILERS, next(filter(all, pairs), ()), strict=False)]


def _only_the_system_has(case: Case) -> Iterator[str]:
    for needed in required(case):
        if not found_at(case, needed) and prefix_with(case, needed, system_prefixes(case)):
            yield needed.label
    if case.profile.python:
        from doctor.plan.python import needs_system_headers

        yield from ["Python's headers"] * needs_system_headers(case)
    if case.outcome == "failed" and not case.profile.dependencies:
        directories = [f"{prefix}/lib/{MULTIARCH.get(case.cpu or '')}" for prefix in system_prefixes(case)]
        there = {name.lower() for path in directories for name in (*names(path, "lib"), *names(f"{path}/cmake"))}
        for entry in case.cache:
            stem = re.fullmatch(r"([A-Za-z0-9]+)_(?:LIBRAR\w+|DIR)", entry.name)
            if stem and case.cache.not_found(entry.name) and {stem[1].lower(), f"lib{stem[1].lower()}.so"} & there:
                yield stem[1]


def _without(env: Mapping[str, str], prefix: str) -> dict[str, str | None]:
    """What makes nvcc call that environment's compiler, whatever CMake tells it."""
    changed: dict[str, str | None] = {}
    for name in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
        rest = re.sub(rf"(?:-ccbin|--compiler-bindir)[ =]{re.escape(prefix)}/\S+", "", env.get(name, ""))
        changed |= {name: rest.strip() or None} if rest != env.get(name, "") else {}
    return changed | {name: None for name in ("NVCC_CCBIN", "CUDAHOSTCXX") if env.get(name, "").startswith(prefix)}


def _conda_compilers(case: Case) -> Restart | None:
    compiler = conda_compiler(case) if not case.cross_compiling else None
    unseen = list(dict.fromkeys(_only_the_system_has(case))) if compiler else []
    if not compiler or not unseen or not (edits := _system_compilers(case)):
        return None
    prefix, env = os.path.dirname(os.path.dirname(compiler)), case.env
    for variable, entry in _FLAGS.items():  # Activating sets them, and an empty cache starts from them.
        edits += [Edit(entry), Edit(variable, "", in_environment=True)] if prefix in env.get(variable, "") else []
    listed = path_list(env, "CMAKE_PREFIX_PATH")
    if len(kept := [path for path in listed if not path.startswith(prefix + "/")]) < len(listed):
        edits.append(Edit("CMAKE_PREFIX_PATH", os.pathsep.join(kept), in_environment=True))
    edits += [
        Edit(name) for name in ("CUDA_HOST_COMPILER", "CMAKE_CUDA_HOST_COMPILER") if prefix in case.cache.value(name)
    ]
    shown = ", ".join(unseen[:3]) + (f" and {len(unseen) - 3} more" if unseen[3:] else "")
    because = (Evidence(f"the compiler is {compiler}"), Evidence(f"the system has {shown}; {prefix} does not"))
    title = "conda's compiler does not see the system's libraries, so the fix takes the system's compiler"
    return Restart(
        ids.CONDA_COMPILER, title, because, case, tuple(edits), _without(env, prefix), bool(case.profile.dependencies)
    )


def _compiler_changed(case: Case) -> Restart | None:
    cache = case.cache
    asked = [
        Edit(ask.name, ask.value)
        for ask in case.wishes.flags
        if ask.name in _COMPILERS and cache.value(ask.name) != ask.value
    ]
    if asked and case.build.configured:
        because = (Evidence("CMake would delete the cache, with every setting in it"),)
        return Restart(ids.COMPILER_CHANGED, "another compiler needs an empty cache", because, case, tuple(asked))
    given = {name: cache.value(name) for name in _COMPILERS if name in cache}
    gone = [name for name, path in given.items() if not os.path.isfile(path) and not on_path(path, case.env)]
    if not gone or case.cross_compiling or driven_by_pip(case.build) or case.build.system == "windows":
        return None
    if case.outcome != "failed" and not any(map(cache.found, gone)):
        return None  # An optional language that the project looked for.
    if not (edits := _system_compilers(case)):
        return None
    because = (cache.cite(gone[0], f"{gone[0]} is {given[gone[0]]}, which is not a program"),)
    return Restart(
        ids.COMPILER_CHANGED, "the compiler is not there", because, case, (*edits, Edit("CUDA_HOST_COMPILER"))
    )


def _refuses_generator(case: Case) -> bool:
    word = "Ninja" if "Ninja" in case.build.generator else "Make"
    test = (
        r"(?i)if\s*\(\s*(NOT\s+)?\S*CMAKE_GENERATOR\S*\s+(?:STREQUAL|MATCHES)\s+([^)]*)\)\s*message\s*\(\s*FATAL_ERROR"
    )
    found = (one for text in case.build.main_listfiles.values() for one in re.findall(test, text))
    return any(bool(negated) != (word in value) and " AND " not in value for negated, value in found)


def _generator(case: Case) -> Restart | None:
    generator, program = case.build.generator, case.cache.value("CMAKE_MAKE_PROGRAM")
    if generator not in _GENERATORS or driven_by_pip(case.build) or not case.build.has_source:
        return None
    if not os.path.isfile(program) and not on_path(program, case.env) and not on_path(_GENERATORS[generator], case.env):
        why = f"{_GENERATORS[generator]} is not installed"
    elif case.outcome == "failed" and _refuses_generator(case):
        why = f"{case.profile.name} refuses it"
    else:
        return None
    other = next((name for name, tool in _GENERATORS.items() if name != generator and on_path(tool, case.env)), None)
    title, edits = (
        f"the generator {generator} cannot be used: {why}",
        (Edit("CMAKE_GENERATOR", other), Edit("CMAKE_MAKE_PROGRAM")),
    )
    return Restart(ids.GENERATOR_UNUSABLE, title, (), case, edits) if other else None


def _found_off_the_path(case: Case, restart: Restart) -> dict[str, str]:
    """A search keeps no sign of a -D. A result outside the usual places may have been one, so it stays."""
    if restart.id == ids.CONDA_COMPILER:
        return {}
    own = (case.build.source_dir + "/", case.build.build_dir + "/")
    paths = (
        one for one in case.cache if one.type in ("PATH", "FILEPATH") and not one.name.startswith(("CMAKE_", "CUDA"))
    )
    outside = (one for one in paths if not _DEFAULT_PLACES.match(one.value) and not f"{one.value}/".startswith(own))
    return {one.name: one.value for one in outside if os.path.isabs(one.value) and os.path.exists(one.value)}


def _from_empty_cache(restart: Restart) -> Case:
    from doctor.fix.frontends.given import settings_from_scratch

    before, build = restart.before, restart.before.build
    kept = [Edit(*one) for one in _found_off_the_path(before, restart).items()]
    settings = settings_from_scratch(before, (*kept, *restart.edits))
    entries = {name: Entry(name, "UNINITIALIZED", value) for name, value in settings.items()}
    carried = ["CMAKE_GENERATOR", "CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET"]
    if os.path.isfile(before.cache.value("CMAKE_COMMAND")):
        carried += ["CMAKE_COMMAND", *(f"CMAKE_CACHE_{part}_VERSION" for part in ("MAJOR", "MINOR", "PATCH"))]
    entries |= {name: Entry(name, "INTERNAL", settings.get(name) or before.cache.value(name)) for name in carried}
    fresh = Build(Cache(entries), build.build_dir, local=True, source_dir=build.source_dir, restarts=True)
    variables = {edit.name: edit.value for edit in restart.edits if edit.in_environment}
    env = {
        name: value
        for name, value in {**before.request.env, **restart.exports, **variables}.items()
        if value is not None
    }
    case = Case(fresh, before.request._replace(env=env), before.other_builds)
    case.restart, case.profile, case.project = restart, before.profile, before.project
    if restart.id != ids.CACHE_RESET:
        case.wishes = before.wishes._replace(
            flags=tuple(ask for ask in before.wishes.flags if ask.name not in _COMPILERS)
        )
    return case


def starting_point(case: Case, reason: Restart | None = None) -> Case:
    """The case that a fix starts from: the build as it is, or its settings in a directory without a cache."""
    if case.restart:
        return case
    if first := _moved(case) or (_stray_cache(case) or _cache_reset(case) if case.build.local else None):
        moved = _from_empty_cache(first) if first.edits else first.before
        if other := _conda_compilers(moved) or _compiler_changed(moved) or _generator(first.before):
            because = (*first.because, Evidence(other.title))
            first = first._replace(because=because, edits=(*first.edits, *other.edits), exports=other.exports)
        return _from_empty_cache(first)
    if case.build.has_source:
        reason = _conda_compilers(case) or _compiler_changed(case) or _generator(case) or reason
    return _from_empty_cache(reason) if reason else case
