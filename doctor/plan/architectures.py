"""The GPU architectures that nvcc will be asked for, and those to ask for instead."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from doctor.facts.architectures import compiled_codes, compiler_check_failed, generated_commands
from doctor.facts.case import Case
from doctor.model.report import Edit
from doctor.plan.planning import Plan
from doctor.projects.architectures import (
    JETSONS,
    Architectures,
    ArchitectureSetting,
    ArchName,
    CMakeList,
    Code,
    TorchList,
    codes_in,
)
from probes.nvcc import Offer

EXPORTED_AS = {"TORCH_CUDA_ARCH_LIST": "TORCH_CUDA_ARCH_LIST", "CMAKE_CUDA_ARCHITECTURES": "CUDAARCHS"}
"""The variable that stands in for an entry while the cache has none."""


class Planned(NamedTuple):
    architectures: Architectures
    certain: bool = True
    generated: bool = False
    """It was read from the generated commands, so the setting behind it has yet to be found."""
    setting: ArchitectureSetting | None = None
    """Where it is not the profile's."""


def setting_value(case: Case, plan: Plan, name: str) -> str:
    cached = case.cache.value(name) or case.cache.properties.get(name)
    return plan.overrides.get(name) or cached or case.env.get(EXPORTED_AS.get(name, ""), "")


def needs_manual(case: Case, plan: Plan) -> bool:
    """CUDA_ARCH_BIN was asked for, and the next configure will delete it."""
    asked = "CUDA_ARCH_BIN" in plan.overrides or case.cache.from_command_line("CUDA_ARCH_BIN")
    is_named = (
        isinstance(case.profile.architectures, ArchName) and setting_value(case, plan, "CUDA_ARCH_NAME") != "Manual"
    )
    return asked and is_named and bool(codes_in(setting_value(case, plan, "CUDA_ARCH_BIN")))


def _cards_present(case: Case) -> tuple[int, ...]:
    """What autodetection will see, whatever --gpu says."""
    return tuple(gpu.architecture for gpu in case.machine.gpus if gpu.architecture) or case.cards_configured


def _from_commands(case: Case, planned: Architectures, offer: Offer) -> Architectures | None:
    commands = generated_commands(case)
    words = {option.rpartition(" ")[2] for option in (*commands.own, *commands.passed_on)}
    if words & {"all", "all-major"}:
        return Architectures(entry=planned.entry)
    # One that nvcc refuses counts also where it is only compiled through.
    passing = {code._replace(ptx=True) for code in codes_in(" ".join(commands.own)) if offer.refuses(code.name)}
    codes = compiled_codes(commands.own)
    codes |= {code for code in passing if code._replace(ptx=False) not in codes}
    if garbled := commands.garbled:
        kept = planned.codes if planned.invalid else codes
        return Architectures(entry=planned.entry, invalid=planned.invalid or f"nvcc gets {garbled}").with_codes(kept)
    if "native" in words and not codes:
        present = _cards_present(case)
        return Architectures(present, (), planned.entry, automatic=True, detected=bool(present))
    if not codes:
        return Architectures(entry=planned.entry) if commands.passed_on else None
    if planned.guessed and planned.real and Code(planned.real[0]) not in codes:
        planned = planned._replace(automatic=False, built_in=False)  # Set in the shell that configured.
    # An entry that is odd and still gives sound commands is the project's business.
    return planned._replace(invalid=planned.invalid if case.profile.known else "").with_codes(codes)


def _own_list_at_fault(case: Case, offer: Offer) -> Planned:
    """With no commands to look at, an entry of the project's own is judged by its name."""
    if case.generated is not None:
        return Planned(Architectures(), certain=False)
    from doctor.facts.architecture_entries import cached_lists, sources

    text = "\n".join(sources(case).values())
    for own in cached_lists(case, text):
        now = own.read(case.cache.value, None)
        if re.search(rf'CUDA_ARCHITECTURES\s+"?\$\{{{re.escape(now.entry)}\}}', text) and compiler_check_failed(case):
            as_cmake_reads = CMakeList(own.entries).read(case.cache.value, None)
            if as_cmake_reads.invalid:
                return Planned(as_cmake_reads, setting=CMakeList(own.entries))
        if any(offer.refuses(code.name) for code in now.codes):
            return Planned(now, compiler_check_failed(case), setting=own)
    return Planned(Architectures(), certain=False)


def planned_architectures(case: Case, plan: Plan, offer: Offer) -> Planned:
    setting, known = case.profile.architectures, case.profile.known
    manual = {"CUDA_ARCH_NAME": "Manual"} if needs_manual(case, plan) else {}
    planned = setting.read(lambda name: manual.get(name) or setting_value(case, plan, name), offer.version)
    # A profile knows what another toolkit will change; for other projects, today's flags are the best guess.
    unchanged = not known or (plan.toolkit and not plan.toolkit.replaces and plan.states["cuda"] == "on")
    is_set = manual or set(setting.entries) & set(plan.overrides)
    if unchanged and not is_set and (found := _from_commands(case, planned, offer)):
        return Planned(found, generated=True)
    if not known:
        # CMake's default is in the cache, used or not.
        exported = case.env.get(EXPORTED_AS.get(planned.entry, ""))
        is_given = case.cache.from_command_line(planned.entry) or exported == setting_value(case, plan, planned.entry)
        is_faulty = planned.invalid or any(offer.refuses(code.name) for code in planned.codes)
        if not is_given and not (is_faulty and compiler_check_failed(case)):
            return _own_list_at_fault(case, offer)
        if planned.invalid and case.outcome == "generated":
            return Planned(Architectures(), certain=False)  # Nothing that was generated uses it.
    present = _cards_present(case)
    if planned.guessed and present and plan.states["cuda"] != "on":
        return Planned(planned._replace(real=present, detected=True, built_in=False))
    could_look = not case.gpus_hidden or not compiler_check_failed(case)
    if (
        planned.guessed
        and case.outcome == "failed"
        and could_look
        and setting_value(case, plan, planned.entry) == "native"
    ):
        return Planned(planned._replace(invalid="native needs a GPU to look at"))
    if planned.guessed and not case.build.local and isinstance(setting, TorchList):
        # It may come from the environment, which is not cached.
        return Planned(Architectures(entry=planned.entry), certain=False)
    return Planned(planned, case.build.has_source or not planned.built_in)


def replacement(
    case: Case, now: Architectures, gpus: tuple[int, ...], supported: tuple[int, ...], variants: Collection[str] = ()
) -> Architectures:
    """What is kept of `now`, with code for each card. `variants` are the names with a suffix that nvcc has."""
    guessed = now.automatic or (now.built_in and now.entry == "CUDA_ARCH_NAME" and len(now.real) > 3)
    kept = (code for code in now.codes if code.number in supported and not (guessed and gpus))
    codes = {code if code.name in variants else code._replace(suffix="") for code in kept}
    for wanted in (*gpus, *(code.number for code in now.codes if code.number > supported[0])):
        if wanted in supported:
            has_own = any(code.number == wanted and not code.ptx for code in codes)
            codes |= {Code(wanted)} if wanted in gpus and not has_own else set()
        elif older := [n for n in supported if n < wanted and n not in JETSONS]:
            codes |= {Code(older[-1]), Code(older[-1], ptx=True)}
    if not gpus and not case.profile.architectures.has_ptx and guessed:
        codes = {Code(n) for n in supported if n not in JETSONS}
    codes = codes or {Code(next(n for n in supported if n >= 50))}
    if not gpus and not any(code.ptx for code in codes) and (guessed or not now.invalid):
        codes |= {max(plain)._replace(ptx=True)} if (plain := [code for code in codes if not code.suffix]) else set()
    # nvcc refuses machine code for an architecture beside that for its family.
    return Architectures().with_codes(
        code for code in codes if code.suffix or code.ptx or code._replace(suffix="f") not in codes
    )


def possible_edits(case: Case, offer: Offer, listfiles: Iterable[str]) -> Iterator[list[Edit]]:
    """For a build of which only the cache and the listfiles are at hand: changes to try, the likeliest first."""
    from doctor.facts.architecture_entries import cached_lists, read_sources, unset_lists

    def rewritten(setting: ArchitectureSetting, now: Architectures) -> list[Edit]:
        return setting.write(replacement(case, now, case.gpus, offer.numbers, offer.variants))

    text = "\n".join(read_sources(case, listfiles).values())
    own = list(cached_lists(case, text))
    lists: list[ArchitectureSetting] = [CMakeList(), *own]
    read = [(setting, setting.read(case.cache.value, None)) for setting in lists]
    at_fault = [(one, now) for one, now in read if now.invalid or any(offer.refuses(code.name) for code in now.codes)]
    if at_fault:
        yield [edit for setting, now in at_fault for edit in rewritten(setting, now)]
        return
    for one in own:
        if not re.fullmatch(r"[\daf;]+", one.sample):
            yield rewritten(one._replace(sample=""), one.read(case.cache.value, None))
    for one in unset_lists(case, text):
        yield rewritten(one, one.read(case.cache.value, None)._replace(automatic=True))
