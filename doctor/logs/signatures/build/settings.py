"""Settings that were ignored, renamed or contradictory."""

import re

from doctor.logs.signature import Advice, Kind, Seen, Signature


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
    Signature(
        "option-renamed",
        Kind.BUILD,
        (r"\b(?P<old>\w+_\w+) is deprecated and will be removed in the future\. Use (?P<new>\w+) instead",),
        lambda seen: Advice(
            f"the option {seen.value('old')} is now called {seen.value('new')}",
            "Use the new name, and clear the old one, which stays in CMakeCache.txt.",
            flags=(f"-U{seen.value('old')}", f"-D{seen.value('new')}=ON"),
            wants=_feature(seen.value("new")),
        ),
    ),
    Signature(
        "option-removed",
        Kind.BUILD,
        (
            r"\(message\):[^\n]*\s+[^\n]*?(?P<name>\b\w+_\w+).{0,200}?options? (?:is|are|has been|have been|was) "
            r"(?:removed|renamed|no longer)",
        ),
        Advice(
            "the project no longer has the option {name}",
            "Use the one that the message names, and delete the old one from CMakeCache.txt (-U{name}).",
        ),
        vague=True,
    ),
    Signature(
        "option-needs-option",
        Kind.BUILD,
        (
            r"'\w+' must be enabled with '(?P<name>(?!USE_CUDA)\w+)'",
            r"\(message\): Build \w+ with -D(?P<name>\w+)=ON to enable",
        ),
        Advice(
            "an option that is on needs {name} too",
            "Turn that on as well.",
            flags=("-D{name}=ON",),
        ),
    ),
    Signature(
        "option-unknown",
        Kind.BUILD,
        (
            r"no such option: (?P<name>--(?:install|global|build)-option)",
            r"(?:unrecognized arguments|Unknown (?:options?|flag|argument)|unrecognized option):? "
            r"'?(?P<name>[\w-]*(?:cuda|cudnn|nccl|gpu|tensorrt)[\w-]*)",
            r"has no (?:feature named|such variant|option) '?(?P<name>[\w-]*(?:cuda|cudnn|nccl|gpu)[\w-]*)",
            r"(?P<name>\w+_\w+) option has been (?:deprecated|removed)\. Please use",
            r"Removed option (?P<name>\w+) has been given",
            r"with the wrong case (?P<name>\w+)",
        ),
        Advice(
            "the option {name} is unknown here: it is misspelt, renamed or removed",
            "`--help` or `cmake -LH` lists the real ones. Clear the old name from CMakeCache.txt. pip now takes "
            "build options as --config-settings or in the environment.",
        ),
        vague=True,
        only_near=r"build\.py|setup\.py|\bpip\b|configure|cmake|meson|vcpkg|\.sh\b|no such option",
    ),
    Signature(
        "option-value-refused",
        Kind.BUILD,
        (
            r"Invalid value for (?P<name>\w+_\w+): \S+ Pick one of",
            r"\b(?P<name>HOROVOD_\w+)=\S* is invalid, supported values",
            r"is not an accepted value for (?P<name>\w+)",
        ),
        Advice(
            "{name} does not take this value",
            "Give one of the values that the message lists, spelt as it is there. If you did not set it, delete "
            "CMakeCache.txt.",
        ),
    ),
    Signature(
        "option-needs-cuda", Kind.BUILD, (r"'(?P<name>\w+)' must be enabled with 'USE_CUDA'",), _cuda_off_by_choice
    ),
    Signature(
        "opencv-needs-contrib",
        Kind.BUILD,
        (
            r"OpenCV requires enabled 'cudev' module",
            r"opencv_cudev is required",
        ),
        Advice(
            "OpenCV's CUDA support lives in opencv_contrib",
            "Check out opencv_contrib at the same version.",
            flags=("-DOPENCV_EXTRA_MODULES_PATH=<CONTRIB_DIR>/modules",),
        ),
    ),
    Signature(
        "opencv-contrib-differs",
        Kind.BUILD,
        (r"Unknown CMake command 'ocv_\w", r"ocv_download\(\) unsupported arguments", r"Failed to download \. Status="),
        Advice(
            "opencv and opencv_contrib are of different versions, or contrib is being configured by itself",
            "Check both out at the same version, and configure opencv in an empty build directory.",
        ),
    ),
    Signature(
        "option-ignored",
        Kind.WARNING,
        (r"Unexpected option: (?P<name>\w+) \(=(?:ON|1|TRUE)\) Condition: IF \([^\n]*CUDA",),
        _cuda_off_by_choice,
    ),
    Signature(
        "setting-taken-for-path",
        Kind.WARNING,
        (r"Ignoring extra path from command line: '(?P<name>\w+=[^'\n]*|(?:[^'\n]*/)?(?:ON|OFF))'",),
        Advice(
            "CMake took {name} for a path, and ignored the setting",
            "Write each setting as -DNAME=VALUE, with no space around the =.",
        ),
    ),
    Signature(
        "root-variable-ignored",
        Kind.WARNING,
        (r"variable (?P<name>(?:CUDA\w*|CUDNN|NCCL)_ROOT) is set to: \S+ For compatibility, CMake is ignoring",),
        Advice(
            "the project's policy settings make CMake ignore {name}",
            "Turn the policy on.",
            flags=("-DCMAKE_POLICY_DEFAULT_CMP0074=NEW",),
        ),
    ),
    Signature(
        "variable-unused",
        Kind.WARNING,
        (
            r"variables were not used by the project:(?P<names>(?:\s+\w+){1,30})",
            r"configure: WARNING: unrecognized options: --(?P<names>[\w-]*(?:cuda|nccl|cudnn|gpu)[\w-]*)",
        ),
        _unused,
    ),
)
