"""GPU architectures that the toolkit, the project or the code does not have."""

import re

from doctor.logs.profiles import profile_named, stand_in_build
from doctor.logs.signature import Advice, Seen, build_fault, warning
from doctor.logs.signatures.forms import undeclared
from doctor.model.request import Request
from doctor.projects.architectures import Architectures, dotted
from probes import releases
from probes.gpus import parse_gpu
from probes.versions import version_key

_LOOK_UP = "`nvidia-smi --query-gpu=compute_cap --format=csv` shows your card's compute capability"


def choose_architecture(title: str, help_: str, *notes: str, sm: int | None = None) -> Advice:
    values = {"sm": str(sm), "capability": dotted(sm)} if sm else {}
    notes = notes if sm else (*notes, _LOOK_UP)
    return Advice(title, help_, notes, remedy="architectures", values=values, wants=("cuda",))


def _stand_in_for(sm: int, cuda: str | None) -> int | None:
    """What the planner builds for a card that the toolkit refuses."""
    if not (supported := tuple(other for other in releases.architectures(cuda) if other != sm)):
        return None
    from doctor.facts.case import Case
    from doctor.plan.architectures import replacement

    return replacement(Case(stand_in_build(), Request()), Architectures(), (sm,), supported).real[-1]


def _newer_than_toolkit(title: str, sm: int, first: str, seen: Seen) -> Advice:
    install = f"Install CUDA {first} or newer"
    profile = profile_named(seen.context.project)
    if profile and not profile.architectures.has_ptx:
        return Advice(title, f"{install}, or take sm_{sm} off the list if your card is older.", wants=("cuda",))
    older = _stand_in_for(sm, seen.context.cuda)
    advice = choose_architecture(
        title, f"{install}. Or build for an older architecture, whose PTX newer cards can run.", sm=older
    )
    return advice if older else advice._replace(notes=("`nvcc --list-gpu-arch` lists those that this nvcc has",))


def _unsupported(seen: Seen) -> Advice:
    name, cuda = seen.value("arch"), seen.context.cuda
    sm = parse_gpu(name)
    first, last = (releases.first_cuda_for(sm), releases.last_cuda_for(sm)) if sm else (None, None)
    if not sm or not first:
        return choose_architecture(
            f"nvcc knows no architecture {name}", "List your card's architecture as a number, such as 86."
        )
    if last and seen.near(r"ptxas fatal|option .gpu-name"):
        title = f"two toolkits are mixed: an older nvcc asks a newer ptxas for sm_{sm}, which that has dropped"
        help_ = "Name the newer nvcc, or remove the older (often the distribution's nvidia-cuda-toolkit, in /usr/bin)."
        return Advice(title, help_, remedy="cuda", wants=("cuda",))
    toolkit = f"CUDA {cuda}" if cuda else "this nvcc"
    too_old = f"{toolkit} is too old for sm_{sm}, which needs CUDA {first} or newer"
    if not last or (cuda and version_key(cuda) < version_key(first)):
        if cuda and sm in releases.architectures(cuda) and name[-1].isdigit():
            title = f"the nvcc that ran is older than the CUDA {cuda} in the log: sm_{sm} needs only {first}"
            return Advice(title, "Two toolkits are installed; name the right one.", remedy="cuda", wants=("cuda",))
        return _newer_than_toolkit(too_old, sm, first, seen)
    if sm < 50 or (cuda and version_key(cuda) > version_key(last)):
        title = f"the architecture list has sm_{sm}, which CUDA dropped after {last}"
        return choose_architecture(
            title, f"Build for your own card only. If that is an sm_{sm}, use CUDA {last} or older."
        )
    title = f"this nvcc has no sm_{sm}: CUDA dropped it after {last}, and toolkits older than the card lack it"
    return choose_architecture(
        title, "See `nvcc --version`. Use a toolkit in that range, or build for your own card only."
    )


def _unknown_name(seen: Seen) -> Advice:
    name = seen.value("arch")
    first = releases.first_cuda_for(parse_gpu(name) or 0)
    help_ = "Use a newer release of the project, or name an architecture that it lists; +PTX covers newer cards."
    notes = [f"{name} also needs CUDA {first} or newer"] if first else []
    return choose_architecture(
        f"the project's build scripts do not know the architecture {name}".rstrip(), help_, *notes
    )


def _too_old_for_code(seen: Seen) -> Advice:
    title = "the code uses a GPU feature that one of the listed architectures lacks"
    needs = seen.value("arch")
    if seen.near(r"wgmma|setmaxnreg|tcgen05|block.scale"):
        return choose_architecture(title, "It needs an architecture-specific target, with the suffix a: 90a or 120a.")
    return choose_architecture(
        title, f"Take the old ones{f' (below sm_{needs})' if needs else ''} out of the architecture list."
    )


def _configured_outside_toolkit(seen: Seen) -> Advice | None:
    have = releases.architectures(seen.context.cuda)
    listed = {int(sm) for sm in re.findall(r"(?:sm|compute)_(\d+)", seen.value("list"))}
    if not have or not (rejected := sorted(listed.difference(have))):
        return None
    title = f"nvcc will refuse sm_{rejected[0]}: CUDA {seen.context.cuda} has sm_{have[0]} to sm_{have[-1]}"
    return choose_architecture(title, "Build for your own card only.")


SIGNATURES = (
    build_fault(
        "arch-keyword-too-new",
        choose_architecture(
            "this nvcc or CMake is too old for the architecture `native` or `all`",
            "Use a newer toolkit (CUDA 11.6 and CMake 3.24 have both), or name the architecture, as in -arch=sm_86.",
        ),
        r"Value '(?:native|all|all-major)' is not defined for option 'gpu",
        r"Unsupported gpu architecture 'compute_(?:native|all)'",
        vague=True,
    ),
    build_fault(
        "arch-unsupported",
        "the toolkit is too old or too new for an architecture in the list",
        r"Unsupported gpu architecture:? '?(?P<arch>[\w.+-]+)",
        r"Value '(?P<arch>(?:sm|compute)_\w*)' is not defined for option '(?:gpu|arch)",
        r"unsupported CUDA gpu architecture: (?P<arch>\w+)",
        r"GPU arch (?P<arch>sm_\d+) is supported by CUDA versions between",
        r"ptxas does not support CC (?P<arch>\d+\.\d)",
        r"PTX \.version [\d.]+ does not support \.target (?P<arch>sm_\w+)",
        advise=_unsupported,
        unless=r"compute_(?:native|all)",
    ),
    build_fault(
        "arch-unknown-to-project",
        "the project's build scripts do not know the architecture",
        r"Unknown CUDA arch \((?P<arch>[^)\n]*)\)",
        r"Unknown CUDA Architecture Name (?P<arch>\S+)",
        r"Invalid CUDA_ARCH_NAME",
        r"CUDA_ARCH_NAME, supported values",
        r"Unknown (?:arch|architecture name)[:\s]+'?(?P<arch>\d+\.\d)",
        r"architeture names are supported",
        r"arch_bin wasn't set for some reason",
        advise=_unknown_name,
    ),
    build_fault(
        "arch-list-malformed",
        choose_architecture(
            "CMake or nvcc does not take this value of CMAKE_CUDA_ARCHITECTURES",
            "Write plain numbers with semicolons (86, not 8.6 or sm_86), and only those that this toolkit has.",
            "a suffix, as in 90a, needs a newer CMake",
        ),
        r"CMAKE_CUDA_ARCHITECTURES: \S+ is not one of the following",
        r"CMAKE_CUDA_ARCHITECTURES: \S+ do not all work with this compiler",
    ),
    build_fault(
        "arch-not-detected",
        choose_architecture(
            "no GPU architecture was named, and none could be detected",
            "Name it (the compute capability): a container build or a login node sees no GPU. Detection also fails "
            "when nvcc refuses the host compiler.",
        ),
        r"CUDA_ARCHITECTURES is set to 'native', but no",
        r"CMake Error[^\n]* CUDA_ARCHITECTURES is empty for target",
        r"CMAKE_CUDA_ARCHITECTURES must be (?:non-empty|valid)",
        r"arch_list\[-1\] \+= '\+PTX'.*IndexError",
        r"in _get_cuda_arch_flags.{0,1200}?(?:no NVIDIA driver|No CUDA GPUs)",
        r"Unable to (?:detect|determine) (?:the )?(?:GPU|CUDA) (?:arch|compute cap)",
        r"Failed to find a working CUDA architecture",
        r"Autodetection arch list is empty",
        r"no NVIDIA GPU architecture currently enabled",
        r"Unknown compute capability\. Specify",
        r"target CUDA architecture must be explicitly provided",
        r"CUDA_ARCH(?:_BIN|_LIST)? (?:is empty|must be (?:set|specified))",
        r"in _get_cuda_arch_flags\s+capability = ",
        vague=True,
    ),
    build_fault(
        "arch-too-old-for-code",
        "the code uses a GPU feature that a listed architecture lacks",
        r"requires \.target sm_(?P<arch>\d+) or higher",
        r"only supported for sm_(?P<arch>\d+) and up",
        r"requires CC (?:\d\.\d)\s?(?:\+|or higher)",
        r"overloaded function 'atomicAdd' matches the argument list argument types are: \((?:double|__half|half)",
        *undeclared(r"__(?:hfma2?|hadd2?|hmul2?|hsub2?|dp4a|ldg)"),
        r"Feature '[^\n]+' not supported on \.target '",
        r"Instruction '[^\n]+' not supported on \.target '",
        r"more than one conversion function from '(?:const )?_?_?half' to a built-in",
        r"name followed by '::' must be a class or namespace name[^\n]*\s+[^\n]*\b(?:wmma|nvcuda)",
        r"'nvcuda' is not a namespace|name must be a namespace name\s+using namespace nvcuda",
        r"uses too much shared data",
        r"more than one conversion function from [^\n]*\s+function '__half::",
        advise=_too_old_for_code,
        # Triton compiles for the card that it runs on.
        unless_near=r"Triton",
    ),
    build_fault(
        "device-function-missing",
        choose_architecture(
            "nvcc has no fitting {name}, most often because an architecture in the list, or the "
            "toolkit, is too old for it",
            (
                "Take the old ones out of the architecture list. In code of your own, check the argument types and "
                "that nvcc compiles the file."
            ),
        ),
        r"no instance of overloaded function '(?P<name>atomic[A-Z]\w+)' matches",
        *undeclared(
            r"atomic(?:Add|Sub|Exch|Min|Max|CAS)(?:_block|_system)?|__(?:half|float|bfloat)\d*2(?!8)[a-z]\w+|"
            r"__(?:half|u?short)_as_\w+|__h(?:max|min|div|neg|abs)\w*"
        ),
        vague=True,
    ),
    warning(
        "arch-outside-toolkit",
        "the configure chose an architecture that nvcc will refuse",
        r"Added CUDA NVCC flags for:(?P<list>[^\n]{1,600})",
        advise=_configured_outside_toolkit,
    ),
)
