"""Moves that point a project at the installs of this machine."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from doctor.cmake.build import Build
from doctor.cmake.outputs import FINDS
from doctor.facts.case import Case
from doctor.facts.installs import named_toolkit, same_place
from doctor.facts.searches import COMPILER
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit
from doctor.plan.architectures import possible_edits, replacement
from doctor.plan.fault import Fault
from doctor.plan.host_compiler import accepted_compiler, refusal
from doctor.plan.leaving import belongs_to
from doctor.plan.library import ANY_SEARCH, ranked_installs
from doctor.plan.rocm import hip_edits
from doctor.plan.toolkit import usable_toolkits
from doctor.plan.toolkit_edits import REDETECT_COMPILERS, add_to_list, redetection, toolkit_edits
from doctor.projects.architectures import Architectures, CMakeList
from doctor.projects.profile import LibrarySearch
from doctor.replay.slicing.cause import Search
from doctor.replay.slicing.names import library_in
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.searches import read_search, sought
from doctor.replay.solving.files import fits_target, is_far_away, prefixes, result_in
from doctor.replay.solving.move import EXACT, FAR_AWAY, MAKESHIFT, SWITCH_ON, TOOLKIT, Move
from doctor.rules.cmake_version import other_cmake
from probes.catalog import CATALOG
from probes.compilers import host_compilers
from probes.model import Library, Toolkit
from probes.nvcc import offer_of
from probes.versions import version_key

FIND_CUDA_NVCC = "CUDA_NVCC_EXECUTABLE"
_HOST = "CMAKE_CUDA_HOST_COMPILER"
_MOST_PASSED_OVER = 3


class Installs:
    def __init__(self, case: Case, run: Run, features: frozenset[str]) -> None:
        self.case = case
        self.run = run
        self.features = features
        self.remarks: list[str] = []
        """Why a lead gave no move."""

    @cached_property
    def _trial(self) -> Case:
        """The build as this run left it, on the same machine."""
        trial = Case(Build(self.run.after, None, local=True), self.case.request._replace(want=()))
        trial.machine = self.case.machine
        return trial

    def _serves(self, toolkit: Toolkit) -> bool:
        names = (name for name in self.features if name in CATALOG)
        return all(ranked_installs(self._trial, name, LibrarySearch("", "", "silent"), toolkit)[0] for name in names)

    def toolkits(self, needed: Sequence[str], other_than: Toolkit | None = None) -> Iterator[Move]:
        trial = self._trial
        usable = [one for one in usable_toolkits(trial, self._serves) if all(_has_library(one, n) for n in needed)]
        if not usable:
            self.remarks.append(
                "no usable CUDA toolkit is installed" + (f" that has {', '.join(needed)}" if needed else "")
            )
        for toolkit in usable:
            yield from self._working_nvcc(toolkit) if not needed else ()
            if other_than and same_place(toolkit.prefix, other_than.prefix):
                continue
            yield self._to_toolkit(toolkit)

    def _to_toolkit(self, toolkit: Toolkit) -> Move:
        edits = toolkit_edits(self._trial, toolkit)
        edits = [edit for edit in edits if edit != REDETECT_COMPILERS or self.case.cache.found(COMPILER)]
        edits += redetection(self.case, toolkit)
        note = f"It uses CUDA {toolkit.version} in {toolkit.prefix}."
        return Move(tuple(edits), SWITCH_ON, note, install=(TOOLKIT, toolkit.prefix))

    def host_compilers(self) -> Iterator[Move]:
        """A project that hands nvcc its own C++ compiler leaves no choice but to change that."""
        run, toolkit = self.run, named_toolkit(self._trial)
        compiler = toolkit and accepted_compiler(self._trial, toolkit, "gcc")
        if not toolkit or not compiler:
            self.remarks.append("no installed compiler is old enough for this nvcc")
            return
        name = f"{compiler.family} {compiler.version}"
        writes = (run.args(event) for event in run.events_of("set") if not run.is_cmakes_own(run.sites[event].file))
        if not any(args[:1] == [_HOST] and ("CACHE" not in args or "FORCE" in args) for args in writes):
            yield Move((REDETECT_COMPILERS, Edit(_HOST, compiler.cxx)), EXACT, f"It gives nvcc {name}.")
        # A conda environment's compiler would not see the system's libraries.
        outside = [
            one
            for one in host_compilers({**self.case.env, "PATH": "", "CONDA_PREFIX": ""})
            if one.cxx and not refusal(one.family, one.version, toolkit)
        ]
        compiler = max(outside, key=lambda one: (one.family == "gcc", version_key(one.version)), default=compiler)
        name = f"{compiler.family} {compiler.version}"
        edits = (Edit(_HOST), Edit("CMAKE_C_COMPILER", compiler.c), Edit("CMAKE_CXX_COMPILER", compiler.cxx))
        note = f"It changes to {name}, since the project gives nvcc its C++ compiler. That needs an empty cache."
        yield Move(edits, SWITCH_ON, note, restarts=True)

    def hip_compilers(self) -> Iterator[Move]:
        if not self.case.machine.hip_compilers:
            self.remarks.append("no ROCm with a HIP compiler is installed; --search names more places")
        for compiler in self.case.machine.hip_compilers:
            note = f"It uses the ROCm in {compiler.root}. AMD's cards and drivers are not checked."
            yield Move(hip_edits(self.case, compiler), EXACT, note, install=("rocm", compiler.root))

    def newer_cmake(self, least: str) -> list[Move]:
        found = other_cmake(self.case, lambda version: version >= version_key(least))
        self.remarks += [] if found else [f"no CMake {least} or later is installed; `pip install cmake` brings one"]
        return [Move((), EXACT, f"It runs CMake {found[1]}.", cmake=found[0])] if found else []

    def _working_nvcc(self, toolkit: Toolkit) -> Iterator[Move]:
        """FindCUDA may have the right toolkit and a link to nvcc that cannot compile. A new root would reset more."""
        cached = self.run.after.found(FIND_CUDA_NVCC)
        if cached and cached != toolkit.nvcc and same_place(cached, toolkit.nvcc):
            note = f"It calls nvcc by its own path, because it cannot compile through the link {cached}."
            yield Move((Edit(FIND_CUDA_NVCC, toolkit.nvcc),), EXACT, note)

    def architectures(self, undetected: str = "") -> list[Move]:
        """`undetected` is an entry that asks for this machine's GPU, where there is none."""
        toolkit = named_toolkit(self._trial)
        if not toolkit or not (offer := offer_of(toolkit)).numbers:
            return []
        if undetected:
            chosen = replacement(self.case, Architectures(automatic=True), self.case.gpus, offer.numbers)
            note = "No GPU was detected, so it builds PTX for the oldest card; pass --gpu to choose."
            return [Move(tuple(CMakeList().write(chosen)), SWITCH_ON, "" if self.case.gpus else note)]
        note = "" if self.case.gpus else "It builds only for GPU architectures that nvcc has; pass --gpu to choose."
        return [Move(tuple(edits), SWITCH_ON, note) for edits in possible_edits(self._trial, offer, self.run.files)]

    def given_prefixes(self) -> list[Move]:
        """A test project searches for itself, and is handed CMAKE_PREFIX_PATH at most."""
        cache, toolkit = self.case.cache, named_toolkit(self._trial)
        given = (entry.value for entry in self.run.before if entry.value != cache.value(entry.name))
        found = [
            match[1] for value in given if (match := re.fullmatch(r"(/[^;]*?)/(?:include|lib(?:64)?/[^;]+)", value))
        ]
        found = (
            [toolkit.prefix, *found] if toolkit and any(path.startswith(toolkit.prefix) for path in found) else found
        )
        listed = dict.fromkeys((*self.run.before.items("CMAKE_PREFIX_PATH"), *found))
        return [Move((Edit("CMAKE_PREFIX_PATH", ";".join(listed)),), MAKESHIFT)] if found else []

    def _ranked(self, name: str) -> tuple[list[Library], list[tuple[Library, Fault]]]:
        return ranked_installs(self._trial, name, ANY_SEARCH, named_toolkit(self._trial))

    def _hints_moved_to(self, library: Library) -> Iterator[Edit]:
        """A root that names another install would lead the project back there."""
        others = {one.prefix for one in self.case.machine.installs_of(library.component)} - {library.prefix}
        for entry in self.case.cache:
            if library_in(entry.name) == library.component and entry.value.rstrip("/") in others:
                yield Edit(entry.name, library.prefix)

    def gpu_library(self, name: str, failed: Sequence[Search]) -> Iterator[Move]:
        """Every search for it is bound, also those that succeeded, so that header and library are of one install."""
        run = self.run
        ran = (read_search(run, event) for event in run.events_of(*FINDS[:3]))
        lasting = [one for one in ran if library_in(*one.names) == name and one.variable in run.after]
        searches = {one.variable: one for one in (*lasting, *failed) if one.variable}
        usable, passed_over = self._ranked(name)
        switch = None
        if not usable:
            self.remarks.append(f"no {LABELS[name]} that fits this build is installed; --search names more places")
            self.remarks += [f"{one.prefix} {fault.text}" for one, fault in passed_over[:_MOST_PASSED_OVER]]
            for toolkit in usable_toolkits(self._trial) if failed else ():
                if usable := ranked_installs(self._trial, name, ANY_SEARCH, toolkit)[0]:
                    switch = self._to_toolkit(toolkit)
                    break
        # One with a fault is usable only because the build names it.
        for library in sorted(usable, key=lambda one: any(one is other for other, _ in passed_over)):
            values = {variable: _file_of(library, search) for variable, search in searches.items()}
            if all(values[search.variable] for search in failed if search.variable):
                exact = not any(_wants_static(one) and not library.static_library for one in searches.values())
                edits = (*self._hints_moved_to(library), *(Edit(*pair) for pair in values.items() if pair[1]))
                note = f"It uses {LABELS[name]}{f' {library.version}' * bool(library.version)} in {library.prefix}."
                distance = EXACT if exact and any(search.variable for search in failed) else MAKESHIFT
                if switch:
                    edits, distance, note = (*switch.edits, *edits), FAR_AWAY, f"{switch.note} {note}"
                yield Move(edits, distance, note, install=(name, library.prefix))

    def _prefixes(self, searches: Sequence[Search]) -> dict[str, int]:
        """With their distances. For a library of the catalogue, the installs that fit come first, and no others."""
        name = library_in(*(word for search in searches for word in (*search.names, search.package)))
        usable, passed_over = self._ranked(name) if name else ([], [])
        known = [one.prefix for one in usable]
        unfit = {one.prefix for one, fault in passed_over if fault.id != ids.LIBRARY_INCOMPLETE} - {*known}
        found = (prefix for prefix in (*known, *prefixes(self._trial, searches)) if prefix not in unfit)
        distances = {one: FAR_AWAY if one not in known and is_far_away(self.case, one) else EXACT for one in found}
        return dict(sorted(distances.items(), key=lambda pair: pair[1]))

    def _other_toolkit_with(self, paths: Iterable[str | None]) -> Toolkit | None:
        current = named_toolkit(self._trial)
        if current is None:
            return None
        foreign = [path for path in paths if path and not belongs_to(path, current)]
        others = (one for one in self.case.machine.toolkits if one.version != current.version)
        return next((one for one in others if any(belongs_to(path, one) for path in foreign)), None)

    def package_roots(self, package: str, library: Search) -> Iterator[Move]:
        """For a find module that does more than name files, as one that asks a program for them."""
        row = CATALOG.get(library_in(package) or "")
        for prefix, distance in self._prefixes([library]).items():
            file = result_in(prefix, library._replace(names=row.stems) if row else library)
            if file and fits_target(self.case, prefix, {library: file}) and not self._other_toolkit_with([file]):
                # The files of MPI and MKL are many, and only their modules know which.
                distance = distance or (EXACT if row and not row.needs_cuda else MAKESHIFT)
                note, install = f"It uses {package} in {prefix}.", (package, prefix)
                yield Move((Edit(f"{package}_ROOT", prefix),), distance, note, install=install)
                yield Move(tuple(add_to_list(self.case, "CMAKE_PREFIX_PATH", prefix)), distance, note, install=install)

    def other_files(self, searches: Sequence[Search]) -> Iterator[Move]:
        """All from one prefix. A part of another toolkit comes only with all of that toolkit."""
        run, package = self.run, searches[0].package
        ran = (read_search(run, event) for event in run.events_of(*FINDS[:3]) if package)
        siblings = {one.variable: one for one in ran if one.package == package and run.after.found(one.variable)}
        name, found = package or searches[0].names[0], False
        for prefix, distance in self._prefixes(searches).items():
            values = {search: result_in(prefix, search) for search in searches}
            if not all(values.values()) or not fits_target(self.case, prefix, values):
                continue
            if toolkit := self._other_toolkit_with(values.values()):
                self.remarks.append(f"{name} in {prefix} is a part of CUDA {toolkit.version}, another toolkit")
                yield from [self._to_toolkit(toolkit)._replace(distance=FAR_AWAY)] * (
                    toolkit in usable_toolkits(self._trial)
                )
                continue
            values |= {one: value for one in siblings.values() if (value := result_in(prefix, one))}
            by_variable = {search.variable: value for search, value in values.items() if search.kind != "pkg-config"}
            edits = [
                Edit(*pair)
                for pair in by_variable.items()
                if run.after.value(pair[0]) != pair[1] or pair[0] not in siblings
            ]
            by_pkg_config = any(search.kind == "pkg-config" for search in searches)
            edits += add_to_list(self._trial, "CMAKE_PREFIX_PATH", prefix) if by_pkg_config else []
            found, move = True, Move(tuple(edits), distance, f"It uses {name} in {prefix}.")
            yield move
            if by_pkg_config:  # Old projects do not pass the prefixes on.
                yield move._replace(edits=(*edits, Edit("PKG_CONFIG_USE_CMAKE_PREFIX_PATH", "ON")))
        if not found:
            wanted = " and ".join(map(sought, searches[:2]))
            self.remarks.append(f"nothing installed has {wanted}: install it, or pass its directory with --search")


def _has_library(toolkit: Toolkit, name: str) -> bool:
    stems = (os.path.join(directory, f"lib{name}") for directory in toolkit.library_dirs)
    return name in toolkit.libraries or any(os.path.exists(stem + suffix) for stem in stems for suffix in (".so", ".a"))


def _wants_static(search: Search) -> bool:
    return search.kind == "library" and all(re.search(r"_static|\.a$", name) for name in search.names)


def _file_of(library: Library, search: Search) -> str | None:
    if search.kind != "library":
        paths = (os.path.join(library.include_dir or "", name) for name in search.names)
        header = next(filter(os.path.isfile, paths), None)
        return header and (header if search.kind == "file" else library.include_dir)
    stems = [re.sub(r"^lib|_static|\.(?:so|a|lib|dylib)[.\d]*$", "", name) for name in search.names]
    if CATALOG[library.component].stem in stems:
        return (library.static_library if _wants_static(search) else None) or library.library
    directory = os.path.dirname(library.library or "")
    beside = (name for stem in stems for name in sorted(os.listdir(directory)) if name.startswith(f"lib{stem}.so"))
    return next((os.path.join(directory, name) for name in beside), None)
