"""Leaves that the trace shows little of: computed values, files and targets."""

import re

from doctor.cmake.cache import is_not_found
from doctor.cmake.condition import Test
from doctor.replay.slicing import failed_search
from doctor.replay.slicing.cause import Cause, Lead, group, present
from doctor.replay.slicing.conditions import value_shown
from doctor.replay.slicing.narrator import Explainer
from doctor.replay.slicing.scopes import Binding

_NO_SWITCH = re.compile(r"(?:ROOT|DIRS?|PATH|HOME|PREFIX|FLAGS|_ENV|CXX|^CC|^CI|^USER|^LANG|^TERM)$")


def computed(slicer: Explainer, binding: Binding, event: int, causes: tuple[Cause, ...]) -> Cause:
    """A value from string(), list(), execute_process() and the like, which the trace does not show."""
    run = slicer.run
    moment, command = slicer.variables.moment(event), run.command(event)
    read = [one for raw in command.arguments for one in slicer.variables.expand(raw.text, moment)[1]]
    failed = [slicer.variable(*one, True) for one in read if is_not_found(slicer.variables.lookup(*one).value or "")]
    what = f"{command.name}({' '.join(run.values(event))[:80]})"
    if command.name in ("try_compile", "try_run"):
        return slicer.at(
            slicer.anchor(event, binding.name),
            f"{binding.name} is the result of a test compile",
            open=True,
            lead=Lead("prefixes"),
        )
    text = f"{binding.name} comes from {what}"
    if any(failed):
        return slicer.at(event, text, causes=present(*failed))
    quiet = tuple(cause._replace(quiet=True) for cause in causes)
    return slicer.at(event, f"{text}, which is not followed further", causes=quiet, any_of=True, open=True)


def from_environment(slicer: Explainer, name: str, value: str | None = None) -> Cause:
    """`value` is one that would give the wanted outcome; it is empty for a variable that should not be set."""
    now = slicer.run.env.get(name)
    if slicer.variables.writes(f"ENV{{{name}}}"):
        return Cause(f"the project itself sets the environment variable {name}", open=True)
    text = f"{name} is not set in the environment" if now is None else f"the environment has {name}={value_shown(now)}"
    is_switch = value is not None and not _NO_SWITCH.search(name)
    return Cause(text, lead=Lead("export", name, value or "") if is_switch else None)


def fact(slicer: Explainer, test: Test, wanted: bool, event: int) -> Cause:
    """EXISTS, TARGET, COMMAND and the other tests of one word."""
    run, word = slicer.run, test.words[0]
    if test.operator in ("EXISTS", "IS_DIRECTORY"):
        inputs = slicer.inputs(word.written + "/", event, wanted or None)
        read = slicer.variables.expand(word.written, slicer.variables.moment(event))[1]
        inputs = inputs or group(failed_search.gone(slicer, name) for name, _ in read if wanted)
        state = "does not exist" if wanted else "exists"
        return Cause(f"{word.text or 'an empty path'} {state}", causes=present(inputs))
    if test.operator != "TARGET" or not wanted:
        return Cause(fixed=test.operator in ("POLICY", "DIAGNOSTIC"))
    if word.text.startswith("CUDA::"):
        nvcc = run.after.found("CUDAToolkit_NVCC_EXECUTABLE", "CMAKE_CUDA_COMPILER")
        lead = Lead("toolkit", value=word.text[6:].replace("cuda_driver", "cuda"))
        return Cause(f"the toolkit{f' of {nvcc}' * bool(nvcc)} has no {word.text[6:]}", lead=lead)
    files = (*run.files, *run.unread_files)
    makers = [place for place in run.sources.places_naming(word.text, files) if place.command.first == word.text]
    makers = [place for place in makers if place.command.name.startswith("add_") and not run.events_at(place)]
    missed = slicer.missed([blocker for place in makers for blocker in slicer.reach.blockers(place, event)])
    if missed is None and "::" in word.text:
        missed = slicer.variable(f"{word.text.partition('::')[0]}_FOUND", slicer.variables.moment(event), True)
    return Cause(f"there is no target {word.text}", causes=present(missed), open=missed is None)
