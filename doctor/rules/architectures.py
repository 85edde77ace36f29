"""GPU architectures, against the toolkit and against the cards."""

from collections.abc import Iterable, Iterator, Sequence

from doctor.facts.architectures import (
    compiled_codes,
    compiler_check_failed,
    effective_flags,
    generated_commands,
    options_in,
)
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Choice, Detail, Edit, Evidence
from doctor.plan.architectures import (
    EXPORTED_AS,
    Planned,
    needs_manual,
    planned_architectures,
    replacement,
    setting_value,
)
from doctor.plan.driver import Shortfall, shortfall
from doctor.plan.planning import Plan
from doctor.projects.architectures import (
    Architectures,
    ArchitectureSetting,
    ArchName,
    CMakeList,
    Code,
    OwnList,
    numbers,
)
from doctor.rules.problem import Problem
from probes import releases
from probes.nvcc import Offer, offer_of

_USUAL = "CMAKE_CUDA_ARCHITECTURES"
_MANUAL_ONLY = "CUDA_ARCH_BIN counts only with CUDA_ARCH_NAME=Manual"


def _listed(architectures: Iterable[int | str]) -> str:
    return " ".join(f"sm_{name}" for name in dict.fromkeys(architectures))


def _names(architectures: Architectures) -> list[str]:
    return [code.name for code in architectures.codes]


def _asked_in_vain(case: Case, offer: Offer) -> tuple[int, ...]:
    """CMAKE_CUDA_ARCHITECTURES, given to a project that has a setting of its own."""
    has_own = case.profile.known and not isinstance(case.profile.architectures, CMakeList)
    given = numbers(case.cache.value(_USUAL)) if has_own and case.cache.from_command_line(_USUAL) else ()
    return tuple(number for number in given if number >= offer.numbers[0])


def _source(case: Case, plan: Plan, now: Architectures) -> Evidence:
    value, built = setting_value(case, plan, now.entry), _listed(_names(now))
    if now.guessed and (value or case.profile.known):
        fallback = f", so {case.profile.name} falls back to {built}" if built else ""
        return case.cache.cite(now.entry, f"{now.entry} is {value or 'not set'} and no GPU is detected{fallback}")
    if value and case.env.get(variable := EXPORTED_AS.get(now.entry, "")) == value:
        return Evidence(f"the environment has {variable}={value}")
    if not case.profile.known and not now.automatic and not {*numbers(value)} & {code.number for code in now.codes}:
        return Evidence(f"the generated flags have {built}", generated_commands(case).file or None)
    how = f", which detected {built}" if now.automatic else (f", which means {built}" if now.built_in else "")
    return case.cache.cite(now.entry, f"{now.entry} is {value or 'not set'}{how}")


def _why_not(gpu: int, codes: Sequence[Code], short: Shortfall | None, cuda: str | None) -> Iterator[Evidence]:
    """Where there is code that looks as if it would do."""
    if short and any(code.runs_on(gpu) for code in codes):
        yield Evidence(f"sm_{gpu} has only PTX, and {short.driver} cannot compile the PTX of CUDA {cuda}")
        yield from short.because
    elif near := [code for code in codes if code._replace(suffix="").runs_on(gpu)]:
        reach = "that one architecture" if near[-1].suffix == "a" else "its own family"
        yield Evidence(f"code for sm_{near[-1].name} runs only on {reach}")
    elif near := [code for code in codes if code.number // 10 == gpu // 10 and code.number < gpu]:
        yield Evidence(f"machine code for sm_{near[-1].name} does not run on sm_{gpu}: a Jetson's is its own")


def _uncovered(case: Case, plan: Plan, now: Architectures, gpus: tuple[int, ...], offer: Offer) -> Problem | None:
    written = compiled_codes(option for flags in effective_flags(case) for option in options_in(flags.value))
    codes = sorted({*now.codes, *(code for code in written if not offer.refuses(code.name))})
    # Without a list of its own, the project may still add some to the flags.
    if not gpus or not (now.codes or now.guessed or (codes and generated_commands(case).passed_on)):
        return None
    short = shortfall(case, plan.cuda) if plan.cuda else None
    named = case.named_gpus or _asked_in_vain(case, offer)
    if now.guessed and named:
        uncovered = [gpu for gpu in gpus if gpu not in now.real]
    else:
        usable = [code for code in codes if not (short and code.ptx)]
        uncovered = [gpu for gpu in gpus if codes and not any(code.runs_on(gpu) for code in usable)]
    if not uncovered:
        return None
    because = tuple(dict.fromkeys(why for gpu in uncovered for why in _why_not(gpu, codes, short, offer.version)))
    problem = Problem(ids.GPU_NOT_COVERED, f"the build is not compiled for {_listed(uncovered)}", because, "cuda")
    if short and (too_new := [gpu for gpu in uncovered if gpu > offer.numbers[-1]]):
        first = releases.first_cuda_for(too_new[0])
        problem = problem._replace(help=f"update the driver{f', or use CUDA {first}' if first else ''}", blocked=True)
    # One card among several may only drive the screen.
    return problem if named or len(uncovered) == len(gpus) else problem._replace(severity="warning", blocked=False)


def _mismatch(case: Case, plan: Plan, planned: Planned, gpus: tuple[int, ...], offer: Offer) -> Problem | None:
    now = planned.architectures
    stops = not case.profile.known and (compiler_check_failed(case) or not case.build.directory)
    if now.invalid:
        refuser = "nvcc" if planned.generated and not case.profile.known else case.profile.name
        title = f"{'CMake' if stops else refuser} refuses {now.entry}: {now.invalid}"
        return Problem(ids.ARCHITECTURE_INVALID, title, (), "cuda", stops_configure=True)
    if rejected := offer.refused(_names(now)):
        title = f"nvcc {offer.version} rejects the GPU architecture{'s' if rejected[1:] else ''} {_listed(rejected)}"
        problem = Problem(ids.ARCHITECTURE_UNSUPPORTED, title, (), "cuda", stops_configure=stops and planned.certain)
        if planned.certain or not plan.toolkit or plan.toolkit.replaces or plan.states["cuda"] == "off":
            return problem
        if planned.setting:
            return problem._replace(severity="warning", title=f"{title}, unless the project filters {now.entry}")
        if plan.states["cuda"] == "on":
            return problem._replace(severity="warning", title=f"{title}, unless this version's list differs")
        return problem
    if needs_manual(case, plan):
        return Problem(ids.SETTING_IGNORED, _MANUAL_ONLY, (), "cuda")
    return _uncovered(case, plan, now, gpus, offer)


def _assumptions(
    case: Case, now: Architectures, chosen: Architectures, gpus: tuple[int, ...], offer: Offer
) -> Iterator[str]:
    if not gpus:
        ptx = " and PTX" if chosen.ptx else ""
        reason = "The GPU was not checked" if case.gpus_hidden else "No GPU was detected"
        yield Choice(f"{reason}, so the fix builds for {_listed(_names(chosen))}{ptx}; pass --gpu to choose.")
    if now.guessed and isinstance(case.profile.architectures, ArchName) and not gpus:
        yield Detail(_MANUAL_ONLY)
    for gpu in gpus:
        if gpu > offer.numbers[-1] and (first := releases.first_cuda_for(gpu)):
            yield f"sm_{gpu} will run from PTX; CUDA {first} would compile for it"


def _guessed(case: Case, plan: Plan, now: Architectures) -> Problem:
    help_text = "name the cards that it will run on with --gpu"
    notes = (f"{_MANUAL_ONLY}, and is otherwise deleted",) if isinstance(case.profile.architectures, ArchName) else ()
    title = "the GPU architectures are a guess"
    return Problem(ids.ARCHITECTURES_GUESSED, title, (_source(case, plan, now),), "cuda", "warning", notes, help_text)


def _hard_coded(
    case: Case, plan: Plan, problem: Problem, now: Architectures, chosen: Architectures, offer: Offer
) -> Iterator[Problem]:
    from doctor.facts.architecture_entries import list_follows_toolkit, where_hard_coded

    rejected = offer.refused(_names(now))
    too_old = [code.number for code in now.codes if code.number < offer.numbers[0]]
    if rejected and not too_old and plan.toolkit and plan.toolkit.replaces and list_follows_toolkit(case):
        return  # The list was made for the toolkit that is being replaced.
    place = where_hard_coded(case, rejected or _names(now))
    generated = Evidence(f"the generated flags have {_listed(_names(now))}", generated_commands(case).file or None)
    target = f"the list in {place.file}:{place.line}" if place else f"{case.profile.name}'s own list of architectures"
    help_text = f"change {target} to {_listed(_names(chosen))}"
    if too_old and (last := releases.last_cuda_for(min(too_old))):
        help_text += f", or install CUDA {last}"
    if now.invalid:
        problem = problem._replace(title=f"the project's list of architectures is malformed: {now.invalid}")
    because = (place or generated, *problem.because)
    yield problem._replace(because=because, blocked=problem.severity == "error", help=help_text)


def _with_fix(
    case: Case, plan: Plan, problem: Problem, now: Architectures, chosen: Architectures, setting: ArchitectureSetting
) -> Problem:
    edits = setting.write(chosen)
    if needs_manual(case, plan) and chosen.real == now.real and "CUDA_ARCH_BIN" in plan.overrides:
        edits = [edit for edit in edits if edit.name != "CUDA_ARCH_BIN"]  # As the user wrote it.
    # An exported value that is at fault would come back with the next empty cache.
    variable = EXPORTED_AS.get(now.entry, "")
    is_exported = problem.id != ids.GPU_NOT_COVERED and case.env.get(variable) == setting_value(case, plan, now.entry)
    return problem._replace(
        edits=tuple(e for e in edits if case.cache.value(e.name) != e.value or e.name in plan.overrides),
        exports={variable: edits[0].value} if is_exported else {},
        lead_in="" if problem.severity == "warning" else None,
    )


def _breaks_compiler_check(case: Case, plan: Plan, offer: Offer) -> Iterator[Problem]:
    """CMake tests nvcc with its usual entry, also in a project that builds by another."""
    if isinstance(case.profile.architectures, CMakeList) or not case.profile.toolkit.language:
        return
    given = CMakeList().read(lambda name: setting_value(case, plan, name), None)
    rejected = offer.refused(_names(given))
    is_exported = case.env.get("CUDAARCHS") == setting_value(case, plan, _USUAL)
    is_checked = compiler_check_failed(case) or (
        plan.toolkit and (plan.toolkit.replaces or plan.toolkit.status != "found")
    )
    if (given.invalid or rejected) and is_checked and (is_exported or case.cache.from_command_line(_USUAL)):
        yield Problem(
            ids.ARCHITECTURE_INVALID if given.invalid else ids.ARCHITECTURE_UNSUPPORTED,
            f"CMake's test of nvcc fails on {_USUAL}: {given.invalid or f'nvcc rejects {_listed(rejected)}'}",
            (_source(case, plan, given),),
            "cuda",
            edits=(Edit(_USUAL),),
            exports={"CUDAARCHS": None} if is_exported else {},
            stops_configure=True,
        )


def architectures(case: Case, plan: Plan) -> Iterator[Problem]:
    choice = plan.toolkit
    if not choice or not plan.cuda or not (offer := offer_of(plan.cuda)).numbers:
        return
    yield from _breaks_compiler_check(case, plan, offer)
    planned = planned_architectures(case, plan, offer)
    now, in_vain = planned.architectures, _asked_in_vain(case, offer)
    gpus = case.named_gpus or in_vain or case.gpus
    problem = _mismatch(case, plan, planned, gpus, offer)
    if problem is None:
        if now.guessed and not gpus and planned.certain:
            yield _guessed(case, plan, now)
        return
    setting: ArchitectureSetting | None = planned.setting or case.profile.architectures
    if planned.generated and not case.profile.known:
        from doctor.facts.architecture_entries import deciding_setting

        setting = deciding_setting(case, generated_commands(case), offer.refused(_names(now)))
        if setting and setting is not case.profile.architectures:
            own = setting.read(case.cache.value, offer.version)
            now = now._replace(entry=own.entry).with_codes(own.codes if now.invalid else now.codes)
            problem = _mismatch(case, plan, planned._replace(architectures=now), gpus, offer) or problem
    # Where there is room for one architecture, that is the card's.
    kept = Architectures() if gpus and isinstance(setting, OwnList) and setting.single else now
    chosen = replacement(case, kept, gpus, offer.numbers, offer.variants)
    if setting is None:
        yield from _hard_coded(case, plan, problem, now, chosen, offer)
        return
    because = [_source(case, plan, now), *problem.because]
    because += [case.cache.cite(_USUAL, f"{case.profile.name} ignores {_USUAL}")] if in_vain else []
    problem = problem._replace(because=tuple(because))
    if problem.blocked:
        yield problem
        return
    is_respelt = (now.invalid and not now.guessed and chosen.real == now.real) or problem.id == ids.SETTING_IGNORED
    # A setting may hold less than was chosen: one architecture, or no PTX.
    written = {edit.name: edit.value or "" for edit in setting.write(chosen)}
    built = setting.read(lambda name: written.get(name, ""), offer.version)
    yield _with_fix(case, plan, problem, now, chosen, setting)._replace(
        notes=() if is_respelt else tuple(_assumptions(case, now, built, gpus, offer)),
        folded=(choice.replaces or choice.status != "found") and not now.invalid,
    )
