"""Settings that were ignored, renamed or contradictory."""

import re

from doctor.logs.signature import Advice, Seen, build_fault, warning


def _feature(name: str) -> tuple[str, ...]:
    signs = {"nccl": "nccl", "cudnn": "cudnn", "distributed": "distribut", "cuda": "cuda|gpu|cublas"}
    return tuple(feature for feature, sign in signs.items() if re.search(sign, name, re.IGNORECASE))[:1]


def _unused(seen: Seen) -> Advice | None:
    names = [
        name for name in seen.value("names").split() if re.fullmatch(r"[A-Za-z]\w*[_-][\w-]+", name) and _feature(name)
    ]
    if not names:
        return None
    title = f"the project never read {', '.join(names[:4])}: it was ignored"
    help_ = (
        "The name is misspelt, belongs to another project or release, or is read only when another option is on. "
        "`cmake -LH` (or `./configure --help`) lists the real options."
    )
    # A path that was not read says nothing sure about what is wanted.
    switches = [name for name in names if re.search(r"(?:^|_)(?:use|with|enable|ggml|llama)_", name, re.IGNORECASE)]
    wants = _feature(switches[0]) if switches else ()
    return Advice(title, help_, remedy=f"{wants[0]} on" if wants else None, wants=wants)


def _needs_cuda(seen: Seen) -> Advice:
    name = seen.value("name")
    return Advice(
        f"{name} has no effect while CUDA is off",
        "Turn CUDA on as well.",
        remedy=f"{_feature(name)[0]} on",
        wants=("cuda", *_feature(name)),
    )


def _cuda_off_by_choice(seen: Seen) -> Advice | None:
    return _needs_cuda(seen) if _feature(seen.value("name")) else None


SIGNATURES = (
    build_fault(
        "option-renamed",
        "an option has a new name",
        r"\b(?P<old>\w+_\w+) is deprecated and will be removed in the future\. Use (?P<new>\w+) instead",
        advise=lambda seen: Advice(
            f"the option {seen.value('old')} is now called {seen.value('new')}",
            "Use the new name, and clear the old one, which stays in CMakeCache.txt.",
            flags=(f"-U{seen.value('old')}", f"-D{seen.value('new')}=ON"),
            wants=_feature(seen.value("new")),
        ),
    ),
    build_fault(
        "option-removed",
        "the project no longer has the option {name}",
        r"\(message\):[^\n]*\s+[^\n]*?(?P<name>\b\w+_\w+).{0,200}?options? (?:is|are|has been|have been|was) "
        r"(?:removed|renamed|no longer)",
        help="Use the one that the message names, and delete the old one from CMakeCache.txt (-U{name}).",
        vague=True,
    ),
    build_fault(
        "option-needs-option",
        "an option that is on needs {name} too",
        r"'\w+' must be enabled with '(?P<name>(?!USE_CUDA)\w+)'",
        r"\(message\): Build \w+ with -D(?P<name>\w+)=ON to enable",
        help="Turn that on as well.",
        flags=("-D{name}=ON",),
    ),
    build_fault(
        "option-unknown",
        "the option {name} is unknown here: it is misspelt, renamed or removed",
        r"no such option: (?P<name>--(?:install|global|build)-option)",
        r"(?:unrecognized arguments|Unknown (?:options?|flag|argument)|unrecognized option):? "
        r"'?(?P<name>[\w-]*(?:cuda|cudnn|nccl|gpu|tensorrt)[\w-]*)",
        r"has no (?:feature named|such variant|option) '?(?P<name>[\w-]*(?:cuda|cudnn|nccl|gpu)[\w-]*)",
        r"(?P<name>\w+_\w+) option has been (?:deprecated|removed)\. Please use",
        help="`--help` or `cmake -LH` lists the real ones. Clear the old name from CMakeCache.txt. pip now takes build "
        "options as --config-settings or in the environment.",
        vague=True,
        only_near=r"build\.py|setup\.py|\bpip\b|configure|cmake|meson|vcpkg|\.sh\b|no such option",
    ),
    build_fault(
        "option-value-refused",
        "{name} does not take this value",
        r"Invalid value for (?P<name>\w+_\w+): \S+ Pick one of",
        r"\b(?P<name>HOROVOD_\w+)=\S* is invalid, supported values",
        help="Give one of the values that the message lists, spelt as it is there. If you did not set it, delete "
        "CMakeCache.txt.",
    ),
    build_fault(
        "option-needs-cuda",
        "an option is on that needs CUDA, which is off",
        r"'(?P<name>\w+)' must be enabled with 'USE_CUDA'",
        advise=_cuda_off_by_choice,
    ),
    build_fault(
        "opencv-needs-contrib",
        "OpenCV's CUDA support lives in opencv_contrib",
        r"OpenCV requires enabled 'cudev' module",
        r"opencv_cudev is required",
        help="Check out opencv_contrib at the same version.",
        flags=("-DOPENCV_EXTRA_MODULES_PATH=<CONTRIB_DIR>/modules",),
    ),
    build_fault(
        "opencv-contrib-differs",
        "opencv and opencv_contrib are of different versions, or contrib is being configured by itself",
        r"Unknown CMake command 'ocv_\w",
        r"ocv_download\(\) unsupported arguments",
        r"Failed to download \. Status=",
        help="Check both out at the same version, and configure opencv in an empty build directory.",
    ),
    warning(
        "option-ignored",
        "an option has no effect while CUDA is off",
        r"Unexpected option: (?P<name>\w+) \(=(?:ON|1|TRUE)\) Condition: IF \([^\n]*CUDA",
        advise=_cuda_off_by_choice,
    ),
    warning(
        "setting-taken-for-path",
        "CMake took {name} for a path, and ignored the setting",
        r"Ignoring extra path from command line: '(?P<name>\w+=[^'\n]*|(?:[^'\n]*/)?(?:ON|OFF))'",
        help="Write each setting as -DNAME=VALUE, with no space around the =.",
    ),
    warning(
        "root-variable-ignored",
        "the project's policy settings make CMake ignore {name}",
        r"variable (?P<name>(?:CUDA\w*|CUDNN|NCCL)_ROOT) is set to: \S+ For compatibility, CMake is ignoring",
        help="Turn the policy on.",
        flags=("-DCMAKE_POLICY_DEFAULT_CMP0074=NEW",),
    ),
    warning(
        "variable-unused",
        "the project never read a GPU setting",
        r"variables were not used by the project:(?P<names>(?:\s+\w+){1,30})",
        r"configure: WARNING: unrecognized options: --(?P<names>[\w-]*(?:cuda|nccl|cudnn|gpu)[\w-]*)",
        advise=_unused,
    ),
)
