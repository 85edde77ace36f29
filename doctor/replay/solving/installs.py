"""Moves that point a project at the installs of this machine."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from doctor.cmake.build import Build
from doctor.cmake.outputs import FINDS
from doctor.facts.case import Case
from doctor.facts.installs import named_toolkit, same_place
from doctor.facts.searches import COMPILER
from doctor.model.features import LABELS
from doctor.model.report import Edit
from doctor.plan.architectures import possible_edits, replacement
from doctor.plan.library import best_installed
from doctor.plan.toolkit import usable_toolkits
from doctor.plan.toolkit_edits import REDETECT_COMPILERS, add_to_list, toolkit_edits
from doctor.projects.architectures import Architectures, CMakeList
from doctor.projects.profile import LibrarySearch
from doctor.replay.slicing.cause import Search
from doctor.replay.slicing.names import library_in
from doctor.replay.slicing.run import Run
from doctor.replay.slicing.searches import read_search, sought
from doctor.replay.solving.files import fits_target, prefixes, result_in
from doctor.replay.solving.move import EXACT, MAKESHIFT, SWITCH_ON, Move
from probes.catalog import CATALOG
from probes.model import Library, Toolkit
from probes.nvcc import offer_of

FIND_CUDA_NVCC = "CUDA_NVCC_EXECUTABLE"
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
        return all(best_installed(self._trial, name, LibrarySearch("", "", "silent"), toolkit)[0] for name in names)

    def toolkits(self, needed: Sequence[str], other_than: Toolkit | None = None) -> Iterator[Move]:
        trial, cache = self._trial, self.case.cache
        usable = [one for one in usable_toolkits(trial, self._serves) if all(_has_library(one, n) for n in needed)]
        if not usable:
            self.remarks.append(
                "no usable CUDA toolkit is installed" + (f" that has {', '.join(needed)}" if needed else "")
            )
        for toolkit in usable:
            yield from self._working_nvcc(toolkit) if not needed else ()
            if other_than and same_place(toolkit.prefix, other_than.prefix):
                continue
            # The edits were made for this run's cache; what only that has needs no clearing in the user's.
            edits = [
                edit
                for edit in toolkit_edits(trial, toolkit)
                if edit.value is not None or any(fnmatchcase(entry.name, edit.name) for entry in cache)
                if edit != REDETECT_COMPILERS or cache.found(COMPILER)
            ]
            yield Move(tuple(edits), SWITCH_ON, f"It uses CUDA {toolkit.version} in {toolkit.prefix}.")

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

    def gpu_library(self, name: str, failed: Sequence[Search]) -> Iterator[Move]:
        """Every search for it is bound, also those that succeeded, so that header and library are of one install."""
        run, trial = self.run, self._trial
        ran = (read_search(run, event) for event in run.events_of(*FINDS[:3]))
        lasting = [one for one in ran if library_in(*one.names) == name and one.variable in run.after]
        searches = {one.variable: one for one in (*lasting, *failed) if one.variable}
        best, passed_over = best_installed(trial, name, LibrarySearch("", "library", "silent"), named_toolkit(trial))
        unusable = [library for library, _ in passed_over]
        others = [one for one in trial.machine.installs_of(name) if one not in (best, *unusable)]
        if best is None:
            self.remarks.append(f"no {LABELS[name]} that fits this build is installed; --search names more places")
            self.remarks += [f"{one.prefix} {fault.text}" for one, fault in passed_over[:_MOST_PASSED_OVER]]
        for library in (best, *others) if best else ():
            values = {variable: _file_of(library, search) for variable, search in searches.items()}
            if all(values[search.variable] for search in failed if search.variable):
                exact = not any(_wants_static(one) and not library.static_library for one in searches.values())
                edits = tuple(Edit(variable, value) for variable, value in values.items() if value)
                note = f"It uses {LABELS[name]} {library.version} in {library.prefix}."
                is_guess = not any(search.variable for search in failed)
                yield Move(edits, EXACT if exact and not is_guess else MAKESHIFT, note)

    def other_files(self, searches: Sequence[Search]) -> Iterator[Move]:
        """All from one prefix, and from the one that the package's other results are in, if possible."""
        run, package = self.run, searches[0].package
        ran = (read_search(run, event) for event in run.events_of(*FINDS[:3]) if package)
        siblings = {one.variable: one for one in ran if one.package == package and run.after.found(one.variable)}
        found = False
        for prefix in prefixes(self.case, searches):
            values = {search: result_in(prefix, search) for search in searches}
            if not all(values.values()) or not fits_target(self.case, prefix, values):
                continue
            values |= {one: value for one in siblings.values() if (value := result_in(prefix, one))}
            by_variable = {search.variable: value for search, value in values.items() if search.kind != "pkg-config"}
            edits = [
                Edit(name, value)
                for name, value in by_variable.items()
                if run.after.value(name) != value or name not in siblings
            ]
            if any(search.kind == "pkg-config" for search in searches):
                edits += add_to_list(self._trial, "CMAKE_PREFIX_PATH", prefix)
            found = True
            yield Move(tuple(edits), EXACT, f"It uses {package or searches[0].names[0]} in {prefix}.")
            if any(search.kind == "pkg-config" for search in searches):  # Old projects do not pass the prefixes on.
                yield Move((*edits, Edit("PKG_CONFIG_USE_CMAKE_PREFIX_PATH", "ON")), EXACT, f"It uses {prefix}.")
        if not found:
            wanted = " and ".join(map(sought, searches[:2]))
            self.remarks.append(f"no install was seen with {wanted}: install it, or name its place with --search")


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
    if library.component in stems:
        return (library.static_library if _wants_static(search) else None) or library.library
    directory = os.path.dirname(library.library or "")
    beside = (name for stem in stems for name in sorted(os.listdir(directory)) if name.startswith(f"lib{stem}.so"))
    return next((os.path.join(directory, name) for name in beside), None)
