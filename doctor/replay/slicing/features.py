"""Why a feature is not in the build, found from the commands that would bring it in, whatever its option is called."""

import re
from collections.abc import Sequence

from doctor.cmake.outputs import FINDS
from doctor.replay.slicing.cause import Cause, group
from doctor.replay.slicing.effect import failure_of
from doctor.replay.slicing.names import library_in
from doctor.replay.slicing.narrator import Explainer
from doctor.replay.slicing.packages import no_compiler
from doctor.replay.slicing.reach import is_package_search
from doctor.replay.slicing.scopes import Moment
from doctor.replay.slicing.searches import PKG_CONFIG
from doctor.replay.slicing.sources import Place
from probes.catalog import CATALOG

_LANGUAGES = {"cuda": "CUDA", "rocm": "HIP"}
_PACKAGES = {"cuda": ("cuda", "cudatoolkit"), "rocm": ("hip", "rocblas", "hipblas")}
_MOST_PLACES = 12


def _brings(feature: str, command: str, words: Sequence[str]) -> bool:
    if command in ("enable_language", "check_language", "project"):
        return _LANGUAGES.get(feature) in words[command == "project" :]
    if is_package_search(command) and words:
        return words[0].lower() in _PACKAGES.get(feature, ()) or library_in(words[0]) == feature
    names = (word for word in words[:3] if not re.search(r"[/$]", word))
    return command in (*FINDS[:2], *PKG_CONFIG) and library_in(*names) == feature


def _failed(slicer: Explainer, feature: str) -> Cause | None:
    run = slicer.run
    if unfound := no_compiler(slicer, f"CMAKE_{_LANGUAGES.get(feature)}_COMPILER"):
        return unfound
    events = run.events_of("find_package", *FINDS[:2], *PKG_CONFIG)
    own = [e for e in events if run.in_project(e) == e and _brings(feature, run.sites[e].command, run.values(e))]
    outermost = {run.first(e): e for e in own if not any(call in own for call in run.chain(run.callers[e]))}
    files = [event for event in outermost.values() if run.sites[event].command in FINDS]
    packages = (failure_of(slicer, event) for event in outermost.values() if event not in files)
    return group((*packages, group(failure_of(slicer, event) for event in files)), any_of=True)


def _skipped(slicer: Explainer, feature: str) -> Cause | None:
    """Code that nothing leads to, as that of a vendored project which is never added, has no blockers."""
    run, reach = slicer.run, slicer.reach
    row, end = CATALOG.get(feature), Moment(len(run.sites), -1)
    words = _PACKAGES.get(feature) or (feature, *((row.header, row.stem) if row else ()))
    named = (place for word in words for place in reach.anywhere(word, ignore_case=True))
    places: list[Place] = [
        place
        for place in dict.fromkeys(named)
        if _brings(feature, place.command.name, place.command.words) and not run.events_at(place)
        if not reach.is_for_another_platform(place, end)
    ]
    places.sort(key=lambda place: (place.file.count("/"), place.command.name != "enable_language"))
    blockers = [blocker for place in places[:_MOST_PLACES] for blocker in reach.blockers(place, end.event)]
    distinct = list({blocker.condition: blocker for blocker in reversed(blockers)}.values())[::-1]
    return slicer.missed(distinct, most=3)


def why_missing(slicer: Explainer, feature: str) -> Cause | None:
    """A search for it that failed, or else the conditions that keep the project from looking."""
    return _failed(slicer, feature) or _skipped(slicer, feature)
