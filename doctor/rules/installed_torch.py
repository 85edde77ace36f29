"""Code that is built against an installed PyTorch."""

import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.fault import cpu_fault
from doctor.plan.planning import Plan
from doctor.plan.torch_faults import named_torch, other_major
from doctor.projects.torch_consumer import installed_torches, lacks_torch
from doctor.rules import advice
from doctor.rules.problem import Problem
from probes.torches import CONFIG_DIR, Torch, find_torches, torch_of

_ABI = "_GLIBCXX_USE_CXX11_ABI"
_ABI_FLAG = re.compile(rf"-D ?{_ABI}=([01])")
_RESULTS = ("Caffe2_DIR", "TORCH_LIBRARY", "c10_LIBRARY", "C10_CUDA_LIBRARY", "kineto_LIBRARY")


def _not_found(case: Case) -> Problem:
    because = (case.cache.cite("Torch_DIR"),)
    problem = Problem(ids.TORCH_NOT_FOUND, "PyTorch was not found", because, "cuda", stops_configure=True)
    if case.torch:
        note = f"the one to use is {named_torch(case.torch)}; CMake does not look among Python's packages"
        return problem._replace(notes=(note,), edits=(Edit("Torch_DIR", f"{case.torch.prefix}/{CONFIG_DIR}"),))
    others = installed_torches(case.build, case.env, case.search)
    notes = tuple(f"passed over {named_torch(torch)}: it is built for {torch.cpu}" for torch in others)
    help_text = "activate the environment that has torch, or name a libtorch with --search DIR, and rerun cmake-doctor"
    return problem._replace(notes=notes, help=help_text, blocked=True)


def _mixed(case: Case, torch: Torch) -> Iterator[Problem]:
    owners = {name: torch_of(path) for name in _RESULTS if (path := case.cache.found(name))}
    stale = {name: other for name, other in owners.items() if other and not same_place(other.prefix, torch.prefix)}
    if stale:
        name, other = next(iter(stale.items()))
        because = (
            case.cache.cite("Torch_DIR", f"Torch_DIR names {named_torch(torch)}"),
            case.cache.cite(name, f"{name} is still that of {named_torch(other)}"),
        )
        edits = tuple(map(Edit, stale))
        yield Problem(
            ids.TORCH_MIXED, "the build mixes two installs of PyTorch", because, edits=edits, stops_configure=True
        )
        return
    named = find_torches(case.cache.items("CMAKE_PREFIX_PATH"))
    if named and not any(same_place(one.prefix, torch.prefix) for one in named):
        yield Problem(
            ids.TORCH_STALE,
            f"the build uses {named_torch(torch)}, although CMAKE_PREFIX_PATH names {named_torch(named[0])}",
            (case.cache.cite("Torch_DIR", "a Torch_DIR in the cache goes before any search"),),
            severity="warning",
            lead_in="to change over, clear what was found, and then rerun cmake-doctor; ",
            edits=tuple(Edit(name) for name in ("Torch_DIR", *_RESULTS) if name in case.cache),
        )


def _abi_in_use(case: Case) -> set[str]:
    """The last -D of each line of flags. Empty where the compiler's default counts."""
    text = case.generated.compiling if case.generated else ""
    return {values[-1] for line in text.split("\n") if (values := _ABI_FLAG.findall(line))}


def _abi(case: Case, torch: Torch) -> Iterator[Problem]:
    generated = case.generated
    if torch.cxx11_abi is None or not generated or not (generated.linked("torch") or generated.linked("c10")):
        return
    needed, used = str(int(torch.cxx11_abi)), _abi_in_use(case)
    # Red Hat's older toolsets have only the old ABI, so their default is not known.
    default = needed if "/opt/rh/" in case.cache.value("CMAKE_CXX_COMPILER") else "1"
    if needed in (used or {default}):
        return
    entries = [name for name in ("CMAKE_CXX_FLAGS", "CMAKE_CUDA_FLAGS") if _ABI_FLAG.search(case.cache.value(name))]
    title = "the C++ ABI is not that of the installed PyTorch, so whatever passes it a string will not link"
    problem = Problem(ids.TORCH_ABI_MISMATCH, title, (Evidence(f"{named_torch(torch)} has {_ABI}={needed}"),))
    top = case.build.source_text("CMakeLists.txt")
    written = re.search(rf"(?m)^[^#\n]*{_ABI}={1 - int(needed)}", top)
    if written or (used and not entries):
        line = top.count("\n", 0, written.start()) + 1 if written else None
        where = Evidence("the project sets the other", "CMakeLists.txt" if written else generated.file, line)
        yield problem._replace(because=(*problem.because, where), help=f"change that to {needed}", blocked=True)
        return
    flag = f"-D{_ABI}={needed}"
    if entries:
        because = tuple(map(case.cache.cite, entries))
        edits = tuple(Edit(name, _ABI_FLAG.sub(flag, case.cache.value(name))) for name in entries)
    else:
        because = (Evidence("no target gets that setting, so the compiler takes the new ABI", generated.file),)
        names = ("CMAKE_CXX_FLAGS", *(["CMAKE_CUDA_FLAGS"] if generated.compiles_cuda else []))
        edits = tuple(Edit(name, f"{case.cache.value(name)} {flag}".strip()) for name in names)
    yield problem._replace(because=problem.because + because, edits=edits)


def _cuda(case: Case, plan: Plan, torch: Torch) -> Iterator[Problem]:
    if not torch.has_cuda and "cuda" in case.wishes.features and plan.states["cuda"] != "on":
        because = (Evidence(f"{named_torch(torch)} has no c10_cuda library"),)
        help_text = "install a build of torch for CUDA, and configure a new build directory against it"
        title = "the installed PyTorch is built without CUDA"
        yield Problem(ids.TORCH_WITHOUT_CUDA, title, because, "cuda", help=help_text, blocked=True)
    elif plan.cuda and (fault := other_major(torch, plan.cuda)):
        help_text = f"kernels built with one may fail in the other; to be safe, {advice.install_toolkit(case)}"
        yield Problem(
            fault.id, f"{advice.named(plan.cuda)} {fault.text}", fault.because, "cuda", "warning", help=help_text
        )


def installed_torch(case: Case, plan: Plan) -> Iterator[Problem]:
    if lacks_torch(case.build):
        yield _not_found(case)
    if not (torch := case.torch):
        return
    if fault := cpu_fault(case, torch.cpu):
        help_text = f"get a libtorch for {case.cpu}, and configure a new build directory against it"
        yield Problem(
            fault.id, f"{named_torch(torch)} {fault.text}", help=help_text, blocked=True, stops_configure=True
        )
        return
    mixed = list(_mixed(case, torch)) if case.cache.found("Torch_DIR") else []
    yield from mixed or _abi(case, torch)
    yield from _cuda(case, plan, torch)
