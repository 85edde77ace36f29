"""Which install of a library the build will use."""

import os
import re
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.facts.installs import THE_BUILD, in_wheel, named_library, same_place
from doctor.facts.intent.hints import hint_entries, named_paths
from doctor.facts.memo import once_per_case
from doctor.facts.searches import Status, library_status
from doctor.fix.command import placeholder
from doctor.plan.exported import asked_library
from doctor.plan.fault import Fault
from doctor.plan.library_calls import accepted_versions
from doctor.plan.library_faults import fault_in_build, has_link_name, unfit
from doctor.projects.profile import LibrarySearch
from probes.catalog import CATALOG
from probes.model import Library, Toolkit
from probes.versions import version_key

_SYSTEM_PREFIXES = ("/usr", "/usr/local")
ANY_SEARCH = LibrarySearch("", "library", "silent")
"""That of a project of which nothing is known."""


class LibraryChoice(NamedTuple):
    search: LibrarySearch
    status: Status
    current: Library | None
    fault: Fault | None
    chosen: Library | None
    """None when nothing installed will do."""
    passed_over: tuple[tuple[Library, Fault], ...] = ()
    found_unaided: bool = False
    """The project has `chosen` already, or will find it with no edit."""
    compromise: Fault | None = None
    """What is wrong with `chosen`."""


def unknown_library(case: Case, feature: str, prefix: str | None = None) -> Library:
    """Stands for an install that the user has yet to make or name, or that lies on another machine."""
    row, prefix = CATALOG[feature], prefix or placeholder(f"{feature.upper()}_DIR")
    if in_wheel(feature, prefix):
        file = f"lib/lib{row.stem}.so.{row.sonames[0] if len(row.sonames) == 1 else placeholder('MAJOR')}"
    else:
        form = {"windows": "lib/x64/{}.lib", "macos": "lib/lib{}.dylib"}.get(case.build.system, "lib/lib{}.so")
        file = form.format(row.stem)
    return Library(feature, prefix, THE_BUILD, include_dir=f"{prefix}/include", library=f"{prefix}/{file}")


def _lasting_prefixes(case: Case, search: LibrarySearch) -> list[str]:
    """Where the project's search goes in any shell."""
    prefixes = [item for name in search.roots for item in case.cache.items(name)]
    return [*prefixes, *case.cache.items("CMAKE_PREFIX_PATH") * search.reads_prefix_path, *_SYSTEM_PREFIXES]


def within_reach(case: Case, search: LibrarySearch, library: Library, toolkit: Toolkit | None) -> bool:
    """Whether the project's own search may come upon it. In doubt, yes."""
    env, cache = case.env, case.cache
    prefixes = _lasting_prefixes(case, search) + [
        env.get(name, "") for name in (*search.roots, "CONDA_PREFIX", f"{library.component.upper()}_DIR")
    ]
    prefixes += [*env.get("CMAKE_PREFIX_PATH", "").split(os.pathsep), cache.value("CMAKE_INSTALL_PREFIX")]
    prefixes += [cache.value("CMAKE_COMMAND").removesuffix("/bin/cmake"), toolkit.prefix if toolkit else ""]
    directories = [item for name in (*search.other_hints, "CMAKE_INCLUDE_PATH") for item in cache.items(name)]
    directories += [toolkit.include_dir or ""] if toolkit else []
    return any(same_place(prefix, library.prefix) for prefix in prefixes) or any(
        same_place(directory, library.include_dir) for directory in directories
    )


def _found_unaided(case: Case, search: LibrarySearch, chosen: Library) -> bool:
    usual = re.escape(chosen.prefix) + (r"/lib(64|/\w+-linux-gnu)?" if chosen.prefix == "/usr" else "/lib")
    return (
        not case.cross_compiling
        and has_link_name(chosen)
        and chosen.prefix in _lasting_prefixes(case, search)
        and chosen.include_dir == f"{chosen.prefix}/include"
        and bool(re.fullmatch(usual, os.path.dirname(chosen.library or "")))
    )


def _none_can_match(case: Case, feature: str, search: LibrarySearch, toolkit: Toolkit | None) -> bool:
    """No release that the project accepts was ever built for this CUDA."""
    below = version_key(accepted_versions(case.build, feature, search).below)
    major = version_key(toolkit and toolkit.version)
    majors = CATALOG[feature].cuda_majors_of(str(below[0] - 1)) if below else ()
    return bool(majors and major) and major[0] > max(majors)


@once_per_case
def ranked_installs(
    case: Case, feature: str, search: LibrarySearch, toolkit: Toolkit | None
) -> tuple[list[Library], list[tuple[Library, Fault]]]:
    """Those that will do, the best first; and all that have a fault, with it."""
    from doctor.plan.library_baggage import is_crowded

    judged = [(one, unfit(case, search, one, toolkit)) for one in case.machine.installs_of(feature)]
    makeshift = _none_can_match(case, feature, search, toolkit)
    named = {path.rstrip("/") for path in (*named_paths(case.cache), *case.wishes.paths)}

    def is_named_by_build(one: Library) -> bool:
        return not named.isdisjoint((one.prefix, one.include_dir, one.library, os.path.dirname(one.library or "")))

    def merits(pair: tuple[Library, Fault | None]) -> tuple[object, ...]:
        one, fault = pair
        is_lean = not is_crowded(case, one) or bool(toolkit and same_place(one.prefix, toolkit.prefix))
        return not fault, is_named_by_build(one), one.named, is_lean, one.packaging != "wheel", version_key(one.version)

    usable = [
        (one, fault)
        for one, fault in judged
        if not fault or (fault.tolerable and (makeshift or is_named_by_build(one)))
    ]
    return [one for one, _ in sorted(usable, key=merits, reverse=True)], [
        (one, fault) for one, fault in judged if fault
    ]


def best_installed(
    case: Case, feature: str, search: LibrarySearch, toolkit: Toolkit | None
) -> tuple[Library | None, list[tuple[Library, Fault]]]:
    """The install to use, and why the others that do not fit were passed over."""
    usable, faulty = ranked_installs(case, feature, search, toolkit)
    best = next(iter(usable), None)
    return best, [pair for pair in faulty if pair[0] is not best]


def _on_another_machine(case: Case, feature: str, choice: LibraryChoice) -> LibraryChoice:
    """On another machine, only what the cache names is known."""
    current, search = choice.current, choice.search
    if choice.status == "missing" and current and current.packaging == "wheel" and current.include_dir:
        return choice._replace(chosen=unknown_library(case, feature, current.prefix))
    roots = [entry.value for entry in hint_entries(case.cache, case.profile, feature) if entry.name in search.roots]
    prefixes = case.cache.items("CMAKE_PREFIX_PATH") if search.reads_prefix_path else []
    roots += [prefix for prefix in prefixes if feature in os.path.basename(prefix.rstrip("/")).lower()]
    if choice.status == "unsearched" and roots:
        chosen = unknown_library(case, feature, roots[0].rstrip("/"))
        return choice._replace(chosen=chosen, found_unaided="-packages/" not in chosen.prefix)
    return choice._replace(chosen=unknown_library(case, feature))


@once_per_case
def choose_library(case: Case, feature: str, search: LibrarySearch, toolkit: Toolkit | None) -> LibraryChoice:
    status = library_status(case.cache, search)
    current = named_library(case, feature, search)
    fault = fault_in_build(case, search, current, toolkit) if current and status == "found" else None
    asked, passed_by = asked_library(case, feature, search, toolkit, current if status == "found" else None)
    fault = fault or passed_by
    kept = LibraryChoice(search, status, current, fault, current, found_unaided=True, compromise=fault)
    if status == "found" and (fault is None or (fault.tolerable and not case.build.local)):
        return kept
    if not case.build.local:
        return _on_another_machine(case, feature, LibraryChoice(search, status, current, fault, None))
    chosen, passed_over = best_installed(case, feature, search, toolkit)
    chosen = asked or chosen
    compromise = next((why for one, why in ranked_installs(case, feature, search, toolkit)[1] if one is chosen), None)
    if fault and fault.tolerable and (chosen is None or compromise):
        return kept
    rivals = (
        one
        for one in case.machine.installs_of(feature)
        if one is not chosen and within_reach(case, search, one, toolkit)
    )
    unaided = (
        status == "unsearched" and not current and chosen and _found_unaided(case, search, chosen) and not any(rivals)
    )
    others = tuple(
        pair for pair in passed_over if not (fault and current and same_place(pair[0].library, current.library))
    )
    return LibraryChoice(search, status, current, fault, chosen, others, bool(unaided), compromise)
