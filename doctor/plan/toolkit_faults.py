"""What can be wrong with a toolkit, and with the entries that name one."""

import os

from doctor.cmake.generated import linked_library
from doctor.facts.case import Case
from doctor.facts.installs import same_place, short_version, toolkit_entries, version_of_entry
from doctor.facts.searches import COMPILER, FIND_CUDA_RESULTS, ROOT, Status, root_is_new
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.model.words import listed
from doctor.plan.driver import shortfall
from doctor.plan.fault import Fault, cpu_fault, missing_path, version_fault
from doctor.plan.fixed_architectures import lacks_fixed_architectures
from doctor.plan.host_compiler import accepted_compiler, host_in_use, refusal
from doctor.plan.toolkit_edits import is_broken_link
from probes import releases
from probes.model import Toolkit
from probes.nvcc import offer_of

_SPELLINGS = {"cublas": "cuBLAS", "curand": "cuRAND", "cufft": "cuFFT", "cusparse": "cuSPARSE", "cusolver": "cuSOLVER"}


def _listed(libraries: list[str]) -> str:
    return listed(_SPELLINGS.get(name, name) for name in libraries)


def _incomplete(case: Case, toolkit: Toolkit) -> Fault | None:
    search = case.profile.toolkit
    needed = ("cudart", *search.libraries)
    if case.build.local:
        linking = case.generated.linking if case.generated and not case.profile.known else ""
        linked = (name for name in _SPELLINGS if name not in needed and linked_library(linking, name))
        lacking = [name for name in (*needed, *linked) if name not in toolkit.libraries]
        lacking = (
            (["nvcc"] if not toolkit.nvcc else []) + (["the headers"] if not toolkit.include_dir else []) + lacking
        )
    else:
        lacking = [
            name for name in needed if case.cache.not_found(f"CUDA_{name}_LIBRARY") and not root_is_new(case.cache)
        ]
    if lacking:
        failed = [entry for name in lacking if case.cache.not_found(entry := f"CUDA_{name}_LIBRARY")]
        because = (case.cache.cite_failed(failed),) if failed else ()
        return Fault(ids.TOOLKIT_INCOMPLETE, f"lacks {_listed(lacking)}", because, stops_configure=True)
    return None


def _wrong_for_target(case: Case, toolkit: Toolkit) -> Fault | None:
    supported = offer_of(toolkit).numbers if case.gpus else ()
    for gpu in case.gpus if supported else ():
        if gpu < supported[0] and (case.named_gpus or case.gpus[-1] < supported[0]):
            text = f"cannot build for sm_{gpu}: the last release that can is {releases.last_cuda_for(gpu)}"
            return Fault(ids.GPU_UNSUPPORTED, text)
        if gpu // 10 > supported[-1] // 10 and not case.profile.architectures.has_ptx and offer_of(toolkit).complete:
            return Fault(ids.GPU_UNSUPPORTED, f"cannot build for sm_{gpu}, which needs {releases.first_cuda_for(gpu)}")
    short = shortfall(case, toolkit)
    return Fault(ids.DRIVER_TOO_OLD, short.needs, short.because) if short and short.needs else None


def _no_host_compiler(case: Case, toolkit: Toolkit) -> Fault | None:
    host = host_in_use(case) if case.build.local else None
    accepts = host and refusal(host.family, host.version, toolkit)
    if host and accepts and not accepted_compiler(case, toolkit, host.family):
        text = f"takes {accepts}, the host compiler is {host.family} {host.version}, and no older one is installed"
        return Fault(ids.HOST_COMPILER, text, stops_configure=case.profile.toolkit.language)
    return None


def _cannot_run_here(case: Case, toolkit: Toolkit) -> Fault | None:
    if not case.cross_compiling or not case.build.local:
        return None
    from doctor.plan.cross_toolkit import cannot_run_here

    return cannot_run_here(case, toolkit)


def unfit(case: Case, toolkit: Toolkit) -> Fault | None:
    """Why this toolkit cannot serve this build, however the entries are set."""
    fault = _unfit_in_itself(case, toolkit)
    if not fault and not case.profile.known and case.build.local:
        fault = lacks_fixed_architectures(case, toolkit, lambda other: not _unfit_in_itself(case, other))
    if fault or not case.torch:
        return fault
    from doctor.plan.torch_faults import torch_fault

    return torch_fault(case, case.torch, toolkit, lambda other: not _unfit_in_itself(case, other))


def _unfit_in_itself(case: Case, toolkit: Toolkit) -> Fault | None:
    return (
        cpu_fault(case, toolkit.cpu)
        or _cannot_run_here(case, toolkit)
        or _incomplete(case, toolkit)
        or version_fault("toolkit", toolkit.version, case.profile.toolkit.versions, case.demander)
        or _wrong_for_target(case, toolkit)
        or _no_host_compiler(case, toolkit)
    )


def _not_found(case: Case, toolkit: Toolkit | None) -> Fault:
    cache = case.cache
    failed = [name for name in (COMPILER, *FIND_CUDA_RESULTS) if cache.not_found(name)]
    because = [cache.cite(name) for name in failed[:1]]
    root = cache.found(ROOT)
    if toolkit and case.build.local and same_place(root, toolkit.prefix) and "/targets/" in (toolkit.include_dir or ""):
        because.append(cache.cite(ROOT, f"{ROOT} is {root}, and its headers are in {toolkit.include_dir}"))
    elif root and failed == ["CUDA_TOOLKIT_INCLUDE"]:
        because.append(cache.cite(ROOT, f"{ROOT} is {root}, which has no include/ with the CUDA headers"))
    elif root:
        because.append(cache.cite(ROOT, f"{ROOT} is {root}, which is not the root of a whole toolkit"))
    stops = case.profile.toolkit.when_missing in ("fatal", "default-off") or COMPILER in failed
    return Fault(ids.TOOLKIT_NOT_FOUND, "was not found", tuple(because), stops)


def _mixed(case: Case, toolkit: Toolkit | None) -> Fault | None:
    by_version: dict[str, Evidence] = {}
    for name, path in toolkit_entries(case).items():
        if version := version_of_entry(case, name, path):
            by_version.setdefault(version, case.cache.cite(name, f"{name} is {path}, of CUDA {version}"))
    if toolkit and toolkit.version and case.build.local:
        by_version.setdefault(
            toolkit.version, Evidence(f"the build's root is {toolkit.prefix}, of CUDA {toolkit.version}")
        )
    if len(by_version) < 2:
        return None
    text = f"is a mixture of {' and '.join(by_version)}"
    return Fault(ids.TOOLKITS_MIXED, text, tuple(by_version.values()), stops_configure=case.profile.toolkit.language)


def _stale(case: Case, toolkit: Toolkit) -> Fault | None:
    cache, search = case.cache, case.profile.toolkit
    nvcc_entry = COMPILER if search.language else "CUDA_NVCC_EXECUTABLE"
    nvcc = toolkit_entries(case).get(nvcc_entry, "")
    if os.path.isdir(nvcc):
        because = cache.cite(nvcc_entry, f"{nvcc_entry} is {nvcc}, and must be the file nvcc itself")
        return Fault(ids.NVCC_BROKEN, "is given as a directory where a compiler belongs", (because,), True)
    is_run = case.profile.known or (search.language and case.outcome == "failed")
    if os.path.islink(nvcc) and is_broken_link(nvcc) and (is_run or case.runs_find_cudas_nvcc):
        because = cache.cite(
            nvcc_entry, f"{nvcc_entry} is {nvcc}, a link from which nvcc does not find cicc or its headers"
        )
        return Fault(ids.NVCC_BROKEN, "is called through a link that cannot compile", (because,), search.language)
    cached = short_version(cache.found("CUDA_VERSION"))
    if search.find_cuda and not root_is_new(cache) and cached and toolkit.version not in (None, cached):
        because = cache.cite("CUDA_VERSION", f"CUDA_VERSION is still {cached} in the cache")
        return Fault(ids.TOOLKIT_STALE, "is not the release that was configured", (because,), search.language)
    unfound = [name for name in search.libraries if cache.not_found(f"CUDA_{name}_LIBRARY")]
    if unfound and case.outcome == "failed" and not root_is_new(cache):
        evidence = tuple(cache.cite(f"CUDA_{name}_LIBRARY") for name in unfound)
        return Fault(ids.TOOLKIT_STALE, f"has {_listed(unfound)} where CMake did not find it", evidence, True)
    return None


def fault_in_build(case: Case, status: Status, toolkit: Toolkit | None) -> Fault | None:
    """What is wrong with the toolkit as this build has it."""
    for entry in (*([ROOT] if case.profile.toolkit.find_cuda else []), *toolkit_entries(case)):
        if gone := missing_path(case, entry):
            return Fault(ids.PATH_MISSING, "is not where the build looks for it", (gone,), stops_configure=True)
    if status == "missing":
        return _not_found(case, toolkit)
    if toolkit is None:
        return None
    fault = _mixed(case, toolkit) or unfit(case, toolkit)
    all_found = all(case.cache.found(f"CUDA_{name}_LIBRARY") for name in case.profile.toolkit.libraries)
    if fault and fault.id == ids.TOOLKIT_INCOMPLETE and status == "found" and all_found:
        return None  # The build has all it needs, from a layout that the probes do not put together.
    if not fault and case.cross_compiling and case.build.local:
        from doctor.plan.cross_toolkit import found_for_host

        fault = found_for_host(case)
    return fault or (_stale(case, toolkit) if case.build.local else None)
