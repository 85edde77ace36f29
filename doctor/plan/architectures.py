"""The GPU architectures that nvcc will be asked for, and those to ask for instead."""

import re

from doctor.cmake.generated import listfiles_read
from doctor.facts.case import Case
from doctor.facts.searches import NVCC_FLAG_ENTRIES
from doctor.plan.planning import Plan
from doctor.projects.architectures import JETSONS, Architectures, TorchList, from_flags
from doctor.reading import read_optional
from probes import releases

ARCHITECTURE_OPTION = (
    r"(?<![^ ;])(?:-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code)[ =;]+[^ ;]+[ ;]*"
)


def mentioned(flags: str) -> set[int]:
    options = " ".join(re.findall(ARCHITECTURE_OPTION, flags))
    return {int(number) for number in re.findall(r"(?:sm|compute)_(\d{2,3})", options)}


def generated_flags(case: Case) -> tuple[str, str]:
    if case.generated is None:
        return "", ""
    if case.profile.target and not case.profile.toolkit.language:
        script = case.generated.targets[0].nvcc_script
        return (script.file, script.text) if script else ("", "")
    return case.generated.file, case.generated.compiling


def _cards_present(case: Case) -> tuple[int, ...]:
    """What autodetection will see, whatever --gpu says."""
    return tuple(gpu.architecture for gpu in case.machine.gpus if gpu.architecture)


def planned_architectures(case: Case, plan: Plan, cuda: str | None) -> tuple[Architectures, bool]:
    """What nvcc will be asked for, and whether that is certain."""
    setting, cache = case.profile.architectures, case.cache

    def value(name: str) -> str:
        from_environment = case.env.get(name, "") if name == "TORCH_CUDA_ARCH_LIST" else ""
        return plan.overrides.get(name) or cache.value(name) or cache.properties.get(name) or from_environment

    planned = setting.read(value, cuda)
    # A profile knows what another toolkit will change; for other projects, today's flags are the best guess.
    unchanged = plan.toolkit and not (plan.toolkit.replaces and case.profile.known) and plan.states["cuda"] == "on"
    if unchanged and not set(setting.entries) & set(plan.overrides):
        flags = generated_flags(case)[1]
        # What nvcc's own flags add and the toolkit refuses is another rule's to remove.
        refused = mentioned(" ".join(map(cache.value, NVCC_FLAG_ENTRIES))) - {
            *releases.architectures(cuda),
            *planned.real,
        }
        real, ptx = (tuple(number for number in kind if number not in refused) for kind in from_flags(flags))
        if "-arch=native" in flags and not (real or ptx):
            present = _cards_present(case)
            return Architectures(present, (), planned.entry, automatic=True, detected=bool(present)), True
        if real or ptx:
            if planned.guessed and planned.real and planned.real[0] not in real:
                planned = planned._replace(automatic=False, built_in=False)  # Set in the shell that configured.
            return planned._replace(real=real, ptx=ptx), True
    if not case.profile.known and not ((entry := cache.get(planned.entry)) and entry.undeclared):
        return Architectures(), False  # CMake's default is there, used or not.
    present = _cards_present(case)
    if planned.guessed and present and plan.states["cuda"] != "on":
        return planned._replace(real=present, detected=True, built_in=False), True
    if planned.guessed and case.outcome == "failed" and value(planned.entry) == "native":
        return planned._replace(invalid="native needs a GPU to look at"), True
    if planned.guessed and not case.build.local and isinstance(setting, TorchList):
        return Architectures(entry=planned.entry), False  # It may come from the environment, which is not cached.
    return planned, case.build.has_source or not planned.built_in


def setting_decides(case: Case, now: Architectures) -> bool:
    """Whether a project without a profile leaves the architectures to the usual setting."""
    entry = case.profile.architectures.entries[0]
    own_files = (path for path in listfiles_read(case.build) if path.startswith(case.build.source_dir))
    sources = "\n".join(text for text in map(read_optional, own_files) if "CUDA_ARCH" in text or "gencode" in text)
    if re.search(rf"NOT\s+(?:DEFINED\s+)?{entry}\b", sources):
        return True
    if re.search(rf"(?i:set)\s*\(\s*{entry}\b|\sCUDA_ARCHITECTURES\s|gencode", sources):
        return False
    given = case.profile.architectures.read(case.cache.value, None)
    return given.automatic or {*given.real, *given.ptx} == {*now.real, *now.ptx}


def replacement(case: Case, now: Architectures, gpus: tuple[int, ...], supported: tuple[int, ...]) -> Architectures:
    guessed = now.automatic or (now.built_in and now.entry == "CUDA_ARCH_NAME" and len(now.real) > 3)
    real = {n for n in now.real if n in supported and not (guessed and gpus)}
    ptx = {n for n in now.ptx if n in supported and not (guessed and gpus)}
    for wanted in (*gpus, *(n for n in (*now.real, *now.ptx) if n > supported[0])):
        if wanted in supported:
            real |= {wanted} if wanted in gpus else set()
        elif older := [n for n in supported if n < wanted and n not in JETSONS]:
            real.add(older[-1])
            ptx.add(older[-1])
    if not gpus and not case.profile.architectures.has_ptx and guessed:
        real = {n for n in supported if n not in JETSONS}
    real = real or {next(n for n in supported if n >= 50)}
    if not gpus and not ptx and (guessed or not now.invalid):
        ptx = {max(real)}
    return Architectures(tuple(sorted(real)), tuple(sorted(ptx)), suffixed=tuple(n for n in now.suffixed if n in real))
