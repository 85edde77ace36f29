"""The build as it will be after the fix."""

import os
from collections.abc import Mapping
from typing import Literal, NamedTuple

from doctor.facts.case import Case
from doctor.facts.searches import (
    Status,
    closed_switches,
    last_toolkit_status,
    library_status,
    toolkit_status,
    uses_bundled,
)
from doctor.model.features import ON_DEMAND
from doctor.model.report import State
from doctor.plan.library import LibraryChoice, best_installed, choose_library, within_reach
from doctor.plan.toolkit import ToolkitChoice, choose_toolkit
from probes.model import Toolkit


class Plan(NamedTuple):
    states: Mapping[str, State]
    """As they are now."""
    wanted: frozenset[str]
    """With their parents."""
    overrides: Mapping[str, str]
    """The options that the fix sets for them."""
    toolkit: ToolkitChoice | None
    libraries: Mapping[str, LibraryChoice]
    """Those whose search will run and matters."""
    given_up: frozenset[str]
    """On by default, not asked for, and in the way: the fix turns them off."""

    @property
    def cuda(self) -> Toolkit | None:
        return self.toolkit.chosen if self.toolkit and "cuda" not in self.given_up else None


def is_available(case: Case, feature: str) -> bool:
    spec = case.profile.features.get(feature)
    return spec is not None and not spec.absent and case.build.system in spec.systems


def _overrides(case: Case, wanted: frozenset[str]) -> dict[str, str]:
    overrides = {ask.name: ask.value for ask in case.wishes.settings}
    for feature in case.profile.features:
        if feature in wanted and case.profile.known:
            overrides |= {one.name: one.text() for one in closed_switches(case.cache, case.profile, feature, overrides)}
    return overrides


def search_will_run(case: Case, feature: str, overrides: Mapping[str, str]) -> bool:
    spec = case.profile.features[feature]
    runs_without = spec.search.runs_without if spec.search else ()
    closed = closed_switches(case.cache, case.profile, feature, overrides)
    if spec.search and spec.search.bundled and runs_without:
        closed = [switch for switch in closed if switch == spec.switches[0]]  # The others only gate its use.
    parents = (parent for parent in spec.needs if parent not in runs_without)
    return is_available(case, feature) and not closed and all(search_will_run(case, one, overrides) for one in parents)


def _searches_otherwise(case: Case, feature: str, status: Status) -> bool:
    """A whole configure ran with the feature switched on, and left none of the entries that the profile knows."""
    completed = case.outcome == "generated" or (case.outcome == "unknown" and case.generated is not None)
    return completed and status == "unsearched" and search_will_run(case, feature, {})


def _toolkit(
    case: Case, states: Mapping[str, State], wanted: frozenset[str], overrides: Mapping[str, str]
) -> ToolkitChoice | None:
    search = case.profile.toolkit
    status = toolkit_status(case.cache, search)
    if not case.profile.known:
        engaged = search.when_missing == "fatal" or (states["cuda"] != "off" and status == "found")
    else:
        harmless = status == "missing" and "cuda" not in wanted and search.when_missing in ("silent", "forced-off")
        unknowable = status == "unsearched" and "cuda" not in wanted and not case.build.local
        engaged = search_will_run(case, "cuda", overrides) and not harmless and not unknowable
        engaged = engaged and not _searches_otherwise(case, "cuda", last_toolkit_status(case.cache, search))
    if not engaged:
        return None

    def serves_libraries(toolkit: Toolkit) -> bool:
        searches = ((name, case.profile.features[name].search) for name in wanted)
        return all(best_installed(case, name, search, toolkit)[0] for name, search in searches if search)

    return choose_toolkit(case, serves_libraries)


def _unasked(case: Case, choice: LibraryChoice, toolkit: Toolkit | None) -> Literal["settle", "give up", "leave"]:
    """What to do about a library that is on only by default."""
    fatal = choice.search.when_missing == "fatal"
    if choice.status == "found":
        return "give up" if not choice.chosen and _found_by_chance(choice, toolkit) else "settle"
    if choice.status == "missing" and fatal:
        return "settle"
    if not case.build.local:
        return "settle" if fatal and case.outcome != "failed" and case.cache.whole else "leave"
    if choice.status == "unsearched" and choice.chosen and not choice.compromise:
        return "settle"
    lurks = choice.status == "unsearched" and any(
        within_reach(case, choice.search, one, toolkit) and one.include_dir and not fault.tolerable
        for one, fault in choice.passed_over
    )
    if not (fatal or lurks):
        return "leave"
    return "settle" if choice.chosen else "give up"


def _found_by_chance(choice: LibraryChoice, toolkit: Toolkit | None) -> bool:
    prefix = choice.current.prefix if choice.current else ""
    return prefix in ("/usr", "/usr/local") or (toolkit is not None and prefix.startswith(toolkit.prefix))


def make_plan(case: Case, states: Mapping[str, State], features: frozenset[str]) -> Plan:
    profile = case.profile
    wanted = profile.with_parents({name for name in features if is_available(case, name)})
    overrides = _overrides(case, wanted)
    toolkit = _toolkit(case, states, wanted, overrides)
    cuda = toolkit.chosen if toolkit else None
    given_up = set()
    if (
        toolkit
        and not cuda
        and toolkit.status == "unsearched"
        and "cuda" not in wanted
        and profile.features["cuda"].switches
    ):
        return Plan(states, wanted, overrides, toolkit, {}, frozenset({"cuda"}))
    libraries = {}
    for name, spec in profile.features.items():
        search = spec.search
        if search is None or (toolkit is None and name not in wanted):
            continue
        if not profile.known:
            may_be_on = states[name] == "unknown" and name in wanted and case.outcome == "generated"
            if (states[name] == "on" or may_be_on) and search.library and library_status(case.cache, search) == "found":
                libraries[name] = choose_library(case, name, search, cuda)
            continue
        if not search_will_run(case, name, overrides) or (
            uses_bundled(case.cache, search, overrides) and has_bundled_sources(case, name)
        ):
            continue
        ran = states["cuda"] == "on" and not uses_bundled(case.cache, search)
        if ran and _searches_otherwise(case, name, library_status(case.cache, search)):
            continue
        if name in ON_DEMAND and name not in wanted and library_status(case.cache, search) != "found":
            continue
        choice = choose_library(case, name, search, cuda)
        action = "settle" if name in wanted or not spec.switches else _unasked(case, choice, cuda)
        if action != "leave":
            libraries[name] = choice
        if action == "give up":
            given_up.add(name)
    return Plan(states, wanted, overrides, toolkit, libraries, frozenset(given_up))


def has_bundled_sources(case: Case, feature: str) -> bool:
    """True too where that cannot be seen."""
    search = case.profile.features[feature].search
    directory = search.bundled.directory if search and search.bundled else None
    return directory is None or os.path.isfile(os.path.join(case.build.source_dir, directory, "Makefile"))
