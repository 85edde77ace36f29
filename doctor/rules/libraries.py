"""Libraries: not found, found stale, or of a kind that will not work."""

import os
import re
from collections.abc import Iterator

from doctor.cmake.generated import listfiles_read
from doctor.facts.case import Case
from doctor.facts.guessed_state import search_results
from doctor.facts.installs import named_toolkit
from doctor.facts.intent.environment import set_by_environment
from doctor.facts.intent.hints import hint_entries
from doctor.facts.searches import closed_switches, result_entries, uses_bundled
from doctor.model import ids
from doctor.model.features import LABELS, ON_DEMAND
from doctor.model.report import Choice, Detail, Edit, Evidence, Uses
from doctor.plan.fault import missing_path
from doctor.plan.library import ANY_SEARCH, LibraryChoice, best_installed, unknown_library, within_reach
from doctor.plan.library_edits import library_edits
from doctor.plan.library_faults import has_link_name, wants_static
from doctor.plan.planning import Plan
from doctor.projects.profile import LibrarySearch
from doctor.reading import read_optional
from doctor.rules import advice
from doctor.rules.problem import THEN, Problem
from probes.catalog import CATALOG


def _hints_in_vain(case: Case, feature: str, choice: LibraryChoice) -> Iterator[Evidence]:
    search = choice.search
    for entry in hint_entries(case.cache, case.profile, feature):
        if gone := missing_path(case, entry.name):
            yield gone
        elif entry.name not in (*search.roots, *search.other_hints, *result_entries(search)):
            yield case.cache.cite(entry.name, f"{entry.name} is set, but {case.profile.name} does not read it")


def _not_found(case: Case, feature: str, choice: LibraryChoice) -> Problem:
    label, search, project = LABELS[feature], choice.search, case.profile.name
    because = tuple(_hints_in_vain(case, feature, choice))
    if choice.status == "unsearched":
        if choice.chosen is None:
            title = f"no usable {label} is installed"
        elif case.build.local and has_link_name(choice.chosen) and within_reach(case, search, choice.chosen, None):
            title = f"{project} has not searched for {label} yet, and the fix names its files to be sure of them"
        else:
            title = (
                f"{project} would not find a usable {label} by itself"
                if case.build.local
                else f"{project} must be told where {label} is"
            )
        return Problem(
            ids.LIBRARY_NOT_FOUND, title, because, feature, notes=tuple(one.text for one in because), folded=True
        )
    failed = [name for name in result_entries(search) if case.cache.not_found(name)]
    remark = search.remark and (search.when_missing == "fatal" or any(map(case.cache.found, search.other_hints)))
    because = (case.cache.cite_failed(failed), *because, *([Evidence(search.remark)] if remark else []))
    return Problem(
        ids.LIBRARY_NOT_FOUND,
        f"{label} was not found",
        because,
        feature,
        stops_configure=search.when_missing == "fatal",
    )


def _describe(case: Case, plan: Plan, feature: str, choice: LibraryChoice) -> Problem:
    search = choice.search
    if uses_bundled(case.cache, search, plan.overrides) and search.bundled:
        switch = search.bundled.system_switch.name
        directory, cloner = search.bundled.directory, search.bundled.cloned_by
        absence = f"the submodule {directory} is not checked out"
        note = f"`git submodule update --init {directory}` would also do"
        if cloner:
            absence = f"{directory} has not been cloned"
            note = f"{cloner} clones it where there is a network, and no such directory"
        because = (
            Evidence(
                f"{switch} is OFF, so {case.profile.name} builds its own copy and reads no {feature.upper()}_ROOT"
            ),
            Evidence(absence),
        )
        revealed = bool(closed_switches(case.cache, case.profile, feature)) or case.outcome != "failed"
        title = f"the sources of the bundled {LABELS[feature]} are missing"
        return Problem(
            ids.BUNDLED_MISSING,
            title,
            because,
            feature,
            notes=(note,),
            edits=(Edit(switch, "ON"),),
            folded=revealed,
            stops_configure=True,
        )
    if choice.fault is None or choice.current is None:
        return _not_found(case, feature, choice)
    fault = choice.fault
    subject = LABELS[feature] if fault.id.about_entries else advice.named(choice.current)
    revealed = bool(closed_switches(case.cache, case.profile, feature)) or (
        fault.id == ids.CUDA_MISMATCH and plan.toolkit is not None and plan.toolkit.replaces
    )
    return Problem(
        fault.id,
        f"{subject} {fault.text}",
        fault.because,
        feature,
        folded=revealed,
        stops_configure=fault.stops_configure,
    )


def _chosen_notes(case: Case, choice: LibraryChoice) -> Iterator[str]:
    chosen = choice.chosen
    if chosen and case.build.local:
        yield Uses(advice.named(chosen))
    if chosen and choice.search.library and "-packages/" in chosen.prefix and not has_link_name(chosen):
        file = os.path.basename(chosen.library or "")
        stem = CATALOG[chosen.component].stem
        yield f"a pip wheel has {file} but no lib{stem}.so, so no search finds it: the file must be named"
    yield from map(Detail if chosen else str, advice.passed_over(choice.passed_over))


def _discards(case: Case, entry: str | None) -> bool:
    """Some projects delete the entry on every run, and a -D with it."""
    pattern = re.compile(rf"(?i:unset)\s*\(\s*{entry}\s+CACHE")
    files = listfiles_read(case.build)
    return not files or any(pattern.search(read_optional(path)) for path in files)


def _only_shared(case: Case, plan: Plan, feature: str, search: LibrarySearch, problem: Problem) -> Problem | None:
    """An install would do, but for the static library that was asked for."""
    shared = search._replace(static_switch=None)
    switch = search.static_switch if wants_static(case, search) else None
    if not switch or not (library := best_installed(case, feature, shared, plan.cuda)[0]):
        return None
    return problem._replace(
        id=ids.LIBRARY_INCOMPLETE,
        title=f"{switch} asks for a static {LABELS[feature]}, and no install here has one",
        because=(case.cache.cite(switch), Evidence(f"{advice.named(library)} has only the shared library")),
        help=f"install one with lib{CATALOG[feature].stem}_static.a, such as NVIDIA's archive",
        lead_in="; or, to link the shared one, ",
        edits=(*problem.edits, Edit(switch, "OFF"), *library_edits(case, shared, library)),
        blocked=True,
    )


def _cure(case: Case, plan: Plan, feature: str, choice: LibraryChoice, problem: Problem) -> Problem:
    search, switches = choice.search, case.profile.features[feature].switches
    off = Edit(switches[0].name, switches[0].text(enabled=False)) if switches and case.profile.known else None
    notes = (*problem.notes, *_chosen_notes(case, choice))
    cuda = plan.cuda and plan.cuda.version
    install = (
        ""
        if choice.chosen and case.build.local and feature not in plan.given_up
        else advice.install_library(case, feature, cuda, search)
    )
    if feature in plan.given_up and off:
        note = Choice(f"The fix leaves out {LABELS[feature]}, which is only on by default. To have it, {install}.")
        return problem._replace(notes=(*notes, note), edits=(off,))
    if choice.chosen is None and (static := _only_shared(case, plan, feature, search, problem)):
        return static
    if choice.chosen is None:
        notes += (
            advice.where_looked(case),
            *([f"{off and off.argument} builds without it"] if off and problem.stops_configure else []),
        )
        needs, future = advice.library_needs(case, feature, cuda, search)
        edits = (*problem.edits, *library_edits(case, search, future or unknown_library(case, feature)))
        if future and case.profile.known:
            return problem._replace(notes=notes, edits=edits, needs=needs)
        return problem._replace(notes=notes, help=install, lead_in=THEN, edits=edits, blocked=True, needs=needs)
    if not case.build.local and "<" in choice.chosen.prefix:
        notes += (f"{choice.chosen.prefix} holds its include/ and lib/; if there is none, {install}",)
    edits = (*problem.edits, *([] if choice.found_unaided else library_edits(case, search, choice.chosen)))
    if not case.profile.known and case.build.local and _discards(case, search.library):
        return problem._replace(notes=notes, edits=edits, blocked=True, help="the project may discard them, but try")
    return problem._replace(notes=notes, edits=edits)


def libraries(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, choice in plan.libraries.items():
        bundled = uses_bundled(case.cache, choice.search, plan.overrides)
        if bundled or not choice.found_unaided:
            yield _cure(case, plan, feature, choice, _describe(case, plan, feature, choice))
        if choice.chosen and choice.compromise and feature not in plan.given_up:
            title = f"{advice.named(choice.chosen)} {choice.compromise.text}"
            notes = ("it needs nothing that is missing, and no install fits better",) if case.build.local else ()
            help_text = "test it on a GPU before you rely on it"
            yield Problem(choice.compromise.id, title, (), feature, "warning", notes, help_text)


def bundled_despite_hint(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, spec in case.profile.features.items():
        search = spec.search
        if not search or not search.bundled or feature in plan.libraries or plan.states[feature] == "off":
            continue
        hints = [entry.name for entry in hint_entries(case.cache, case.profile, feature) if entry.undeclared]
        hints += [name for name in search.exported if name in case.env and set_by_environment(case.build, case.profile)]
        if hints and uses_bundled(case.cache, search, plan.overrides):
            switch = search.bundled.system_switch.name
            title = f"{hints[0]} has no effect: {case.profile.name} builds its bundled {LABELS[feature]}"
            help_text = f"to use yours, run `cmake-doctor --want {switch}`"
            yield Problem(ids.NO_EFFECT, title, (case.cache.cite(switch),), feature, "warning", help=help_text)


def installs_without_profile(case: Case, plan: Plan) -> Iterator[Problem]:
    """Which install would do is known for any project. Which entries would bind it is for `fix` to find."""
    if case.profile.known or not case.build.local:
        return
    for feature in case.wishes.features:
        failed = [entry.name for entry in search_results(case, feature) if case.cache.not_found(entry.name)]
        if feature not in ON_DEMAND or plan.states[feature] != "off" or not failed:
            continue
        toolkit = plan.cuda or named_toolkit(case)
        best, others = best_installed(case, feature, ANY_SEARCH, toolkit)
        choice = LibraryChoice(ANY_SEARCH, "missing", None, None, best, tuple(others))
        problem = Problem(
            ids.LIBRARY_NOT_FOUND,
            f"{LABELS[feature]} was not found",
            (case.cache.cite_failed(failed),),
            feature,
            notes=tuple(_chosen_notes(case, choice)),
            folded=True,
        )
        if best is None:
            cuda = toolkit and toolkit.version
            notes = (*problem.notes, advice.where_looked(case), advice.install_library(case, feature, cuda, ANY_SEARCH))
            problem = problem._replace(notes=notes, needs=advice.library_needs(case, feature, cuda, ANY_SEARCH)[0])
        yield problem
