"""GPU architectures, against the toolkit and against the cards."""

from collections.abc import Iterable, Iterator

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.architectures import generated_flags, planned_architectures, replacement, setting_decides
from doctor.plan.planning import Plan
from doctor.projects.architectures import Architectures, CMakeList, numbers
from doctor.rules.problem import Problem
from probes import releases


def _listed(architectures: Iterable[int]) -> str:
    return " ".join(f"sm_{number}" for number in architectures)


def _runs_on(gpu: int, built: Architectures) -> bool:
    return any(real // 10 == gpu // 10 and real <= gpu for real in built.real) or any(ptx <= gpu for ptx in built.ptx)


def _asked_in_vain(case: Case) -> tuple[int, ...]:
    """CMAKE_CUDA_ARCHITECTURES, given to a project that has a setting of its own."""
    entry = case.cache.get("CMAKE_CUDA_ARCHITECTURES")
    ignored = (
        entry and entry.undeclared and case.profile.known and not isinstance(case.profile.architectures, CMakeList)
    )
    return numbers(entry.value) if entry and ignored else ()


def _source(case: Case, plan: Plan, now: Architectures) -> Evidence:
    value = plan.overrides.get(now.entry) or case.cache.value(now.entry) or case.env.get(now.entry)
    built = _listed(sorted({*now.real, *now.ptx}))
    if not case.profile.known and not value:
        return Evidence(f"the generated flags have {built}", generated_flags(case)[0] or None)
    if now.guessed:
        fallback = f", so {case.profile.name} falls back to {built}" if built else ""
        return case.cache.cite(now.entry, f"{now.entry} is {value or 'not set'} and no GPU is detected{fallback}")
    how = f", which detected {built}" if now.automatic else (f", which means {built}" if now.built_in else "")
    return case.cache.cite(now.entry, f"{now.entry} is {value or 'not set'}{how}")


def _mismatch(case: Case, plan: Plan, now: Architectures, gpus: tuple[int, ...], cuda: str) -> Problem | None:
    supported = releases.architectures(cuda)
    problem = Problem(ids.ARCHITECTURE_UNSUPPORTED, "", (_source(case, plan, now),), "cuda")
    if _asked_in_vain(case):
        ignored = case.cache.cite("CMAKE_CUDA_ARCHITECTURES", f"{case.profile.name} ignores CMAKE_CUDA_ARCHITECTURES")
        problem = problem._replace(because=(*problem.because, ignored))
    if now.invalid:
        title = f"{case.profile.name} refuses {now.entry}: {now.invalid}"
        return problem._replace(id=ids.ARCHITECTURE_INVALID, title=title, stops_configure=True)
    # A release after the table may have architectures after it too.
    judged = (n for n in sorted({*now.real, *now.ptx}) if releases.is_known(cuda) or n < supported[-1])
    if rejected := [n for n in judged if n not in supported]:
        title = f"nvcc {cuda} rejects the GPU architecture{'s' if rejected[1:] else ''} {_listed(rejected)}"
        return problem._replace(title=title, stops_configure=not case.profile.known)
    named = case.named_gpus or _asked_in_vain(case)
    if now.guessed and named:
        uncovered = [gpu for gpu in gpus if gpu not in now.real]
    else:
        uncovered = [gpu for gpu in gpus if (now.real or now.ptx) and not _runs_on(gpu, now)]
    if not uncovered:
        return None
    problem = problem._replace(id=ids.GPU_NOT_COVERED, title=f"the build is not compiled for {_listed(uncovered)}")
    # One card among several may only drive the screen.
    return problem if named or len(uncovered) == len(gpus) else problem._replace(severity="warning")


def _assumptions(case: Case, chosen: Architectures, gpus: tuple[int, ...], newest: int) -> Iterator[str]:
    if not gpus:
        ptx = ", and PTX for newer cards" if chosen.ptx and case.profile.architectures.has_ptx else ""
        yield f"with no GPU in sight, the command builds for {_listed(chosen.real)}{ptx}; --gpu names yours"
    for gpu in gpus:
        if gpu > newest and (first := releases.first_cuda_for(gpu)):
            yield f"sm_{gpu} will run from PTX; CUDA {first} would compile for it"


def architectures(case: Case, plan: Plan) -> Iterator[Problem]:
    choice, cuda = plan.toolkit, plan.cuda and plan.cuda.version
    if not choice or not cuda or not (supported := releases.architectures(cuda)):
        return
    now, certain = planned_architectures(case, plan, cuda)
    gpus = case.named_gpus or _asked_in_vain(case) or case.gpus
    problem = _mismatch(case, plan, now, gpus, cuda)
    if problem is None:
        if now.guessed and not gpus and certain:
            because, help_text = (_source(case, plan, now),), "name the cards that it will run on with --gpu"
            yield Problem(
                ids.ARCHITECTURES_GUESSED,
                "the GPU architectures are a guess",
                because,
                "cuda",
                "warning",
                help=help_text,
            )
        return
    if problem.id == ids.ARCHITECTURE_UNSUPPORTED and not certain and plan.states["cuda"] == "on":
        problem = problem._replace(severity="warning", title=f"{problem.title}, unless this version's list differs")
    chosen = replacement(case, now, gpus, supported)
    if not case.profile.known and not setting_decides(case, now):
        help_text = f"set {case.profile.name}'s own option for architectures to {_listed(chosen.real)}"
        yield problem._replace(blocked=problem.severity == "error", help=help_text)
        return
    edits = case.profile.architectures.write(chosen)
    yield problem._replace(
        notes=() if now.invalid and not now.guessed else tuple(_assumptions(case, chosen, gpus, supported[-1])),
        edits=tuple(e for e in edits if case.cache.value(e.name) != e.value or e.name in plan.overrides),
        lead_in="" if problem.severity == "warning" else None,
        folded=(choice.replaces or choice.status != "found") and not now.invalid,
    )
