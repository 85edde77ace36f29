"""What the driver and the dynamic loader will make of a build that links."""

import os
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Edit, Evidence
from doctor.plan.driver import shortfall
from doctor.plan.library_faults import has_link_name
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem
from probes import releases

_LINKER_FLAGS = ("CMAKE_EXE_LINKER_FLAGS", "CMAKE_SHARED_LINKER_FLAGS")
_RPATH_FIRST = "-Wl,--disable-new-dtags"


def _loaded_instead(case: Case, linked: str, has_rpath: bool) -> str | None:
    """Another release of the library that the loader takes first."""
    from probes.elf import read_elf
    from probes.loader import resolve

    elf = read_elf(linked)
    if elf is None or not elf.soname:
        return None
    directory = [os.path.dirname(linked)] if has_rpath else []
    first = _RPATH_FIRST in " ".join(map(case.cache.value, _LINKER_FLAGS))
    loaded = resolve(elf.soname, case.env, rpath=directory if first else (), runpath=() if first else directory)
    return None if same_place(loaded, linked) else loaded


def other_copy(case: Case, plan: Plan) -> Iterator[Problem]:
    if not case.build.local or case.cross_compiling or case.build.system != "linux":
        return
    from probes.library import inspect_library

    for feature, choice in plan.libraries.items():
        chosen = choice.chosen
        if not chosen or not chosen.library or feature in plan.given_up:
            continue
        has_rpath = not choice.search.loaded_at_run_time and not case.cache.is_on("CMAKE_SKIP_RPATH")
        if not (case.env.get("LD_LIBRARY_PATH") or not has_rpath) or not (
            loaded := _loaded_instead(case, chosen.library, has_rpath)
        ):
            continue
        other = inspect_library(chosen.component, None, loaded, "the loader")
        if (other.library_version, other.cuda) == (chosen.library_version, chosen.cuda):
            continue
        directory = os.path.dirname(chosen.library)
        listed = any(
            same_place(item, os.path.dirname(loaded)) for item in case.env.get("LD_LIBRARY_PATH", "").split(":")
        )
        because = Evidence(f"{'LD_LIBRARY_PATH leads the loader' if listed else 'the loader comes'} to {loaded} first")
        title = (
            f"the build uses {LABELS[feature]} {chosen.version}, but {other.version or 'another copy'} would be loaded"
        )
        edits = tuple(
            Edit(name, f"{case.cache.value(name)} {_RPATH_FIRST}".strip()) for name in _LINKER_FLAGS if has_rpath
        )
        help_text = f"put {directory} first in LD_LIBRARY_PATH" + (
            ", or make the build's own path win with" if has_rpath else ""
        )
        yield Problem(ids.LOADER_PICKS_OTHER, title, (because,), feature, "warning", help=help_text, edits=edits)


def opened_by_link_name(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, choice in plan.libraries.items():
        chosen = choice.chosen
        if choice.search.loaded_at_run_time and chosen and chosen.library and not has_link_name(chosen):
            title = f"{case.profile.name} opens lib{feature}.so when it runs, and {chosen.prefix} has no such name"
            help_text = f"link it to {os.path.basename(chosen.library)} in a directory on LD_LIBRARY_PATH"
            yield Problem(ids.LINK_NAME_MISSING, title, (), feature, "note", help=help_text)


def older_driver(case: Case, plan: Plan) -> Iterator[Problem]:
    """Below the floor of its major, the toolkit itself is refused."""
    cuda = plan.cuda
    if cuda and (short := shortfall(case, cuda)) and not short.needs:
        shipped = case.driver and releases.release_driver(cuda.version)
        because = (Evidence(f"CUDA {cuda.version} came with driver {shipped}"),) if shipped else ()
        help_text = "it runs, but cannot compile this toolkit's PTX: build for your GPU's own architecture"
        title = f"{short.driver} is older than the toolkit"
        yield Problem(ids.DRIVER_OLDER, title, because + short.because, "cuda", "note", help=help_text)


def unchecked_gpu(case: Case, plan: Plan) -> Iterator[Problem]:
    if not plan.cuda or case.named_gpus or case.cross_compiling or not case.gpus_hidden:
        return
    unchecked = [*([] if case.gpus else ["GPU"]), *([] if case.driver else ["driver"])]
    if unchecked:
        yield Problem(
            ids.GPU_NOT_CHECKED,
            f"the {' and the '.join(unchecked)} {'were' if unchecked[1:] else 'was'} not checked",
            (Evidence("on Windows and in WSL only nvidia-smi tells, and a diagnosis runs no program"),),
            "cuda",
            "note",
            help="`cmake-doctor probe` asks it; then pass --gpu and --driver",
        )
