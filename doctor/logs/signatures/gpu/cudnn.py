"""cuDNN that is not found, not linked or not loaded."""

import re

from doctor.logs.library_advice import onto_loader_path
from doctor.logs.signature import Advice, Seen, binary_fault, build_fault, warning
from doctor.logs.signatures.forms import (
    OPTIONAL_LOAD,
    missing_dll,
    missing_header,
    not_found,
    unlinkable,
    unloadable,
    unresolved,
)

_WHERE = "<CUDNN_DIR> is the directory with include/cudnn.h; a pip wheel has only libcudnn.so.N, so name that file"
CUDNN = ("cudnn",)


def _not_loaded(seen: Seen) -> Advice:
    name = seen.value("name")
    major = re.search(r"(?:\.so\.|64_)(\d+)", name)
    help_ = (
        f"Install cuDNN {major[1] if major else 'in the matching version'}, and {onto_loader_path(name)}. "
        "Or rebuild against the cuDNN that you have."
    )
    notes = ["a link from another major version does not work"]
    if name.endswith("64_8.dll"):
        notes.append("if the file is there, it may lack zlibwapi.dll, which cuDNN 8.3 to 8.9 load")
    return Advice(f"the loader cannot find {name}", help_, tuple(notes))


_NOT_FOUND = Advice(
    "the build did not find cuDNN",
    "Install cuDNN with all its headers (cudnn*.h) and libcudnn, and tell the build where it is.",
    (_WHERE,),
    remedy="cudnn",
    wants=CUDNN,
)

SIGNATURES = (
    build_fault(
        "cudnn-not-found",
        _NOT_FOUND,
        *not_found(r"'?(?:lib)?cuDNN[\w.]*"),
        r"uses cuDNN but I cannot find",
        r"Paddle needs cudnn to compile",
        r"CUDA backend requires cuDNN",
        r"set to NOTFOUND\..{0,600}?\bCUD(?:A_cud)?NN_\w+",
        *missing_header(r"(?:[\w/]*/)?cudnn\w*\.h"),
        *unlinkable("cudnn(?:_static)?"),
        r"Could not find any (?:lib)?cudnn",
        r"Invalid path to cuDNN",
        r"(?:cannot find -l|make target '|error: ')CUDNN_\w+-NOTFOUND",
        r"file (?:failed to open for reading|STRINGS file)[^/]{0,60}\S*cudnn\w*\.h",
        r"cudnn_home='[^'\n]*' valid=False",
        r"Please (?:download|install) CUDNN (?:from|using)",
        r"building (?:package )?cudnn:\S+ failed",
        r"CMake files: cudnn?\b",
        r"cmake[/\\]public[/\\]cuda\.cmake:\d+ \(file\): file failed to open",
    ),
    build_fault(
        "cudnn-not-linked",
        "the cuDNN library that is linked lacks {name}, or none is linked",
        *unresolved(r"cudnn[A-Z]\w+(?![\w(<:])"),
        help="Give the header and the library file of one and the same cuDNN, and rebuild from clean.",
        note="if only a few names are missing, an older cuDNN comes first, or two copies are mixed; if all are, "
        "-lcudnn is not on the link line",
        remedy="cudnn",
        wants=CUDNN,
    ),
    binary_fault(
        "cudnn-not-loaded",
        "the loader cannot find cuDNN",
        *unloadable(r"cudnn\w*"),
        *missing_dll(r"cudnn\w*"),
        r"Unable to load any of \{(?P<name>libcudnn[\w.]*)",
        r"dynamic library \((?P<name>(?:lib)?cudnn[\w.]*)\) that Paddle depends on",
        r"(?P<name>libcudnn) \(R\d\) not found in library path",
        r"Error loading (?P<name>cudnn\w+\.dll)",
        r"Cannot (?:load|compile with) (?P<name>cuDNN)\b",
        advise=_not_loaded,
        unless=OPTIONAL_LOAD,
    ),
    warning(
        "cudnn-skipped",
        _NOT_FOUND._replace(title="the build did not find cuDNN and goes on without it"),
        r"Could NOT find CUDNN",
        r"Cannot find cuDNN library",
        r"cuDNN\s+: Not found",
        r"cuDNN (?:V[\d.]+ OR GREATER |library |was )?not found",
        r"Not (?:compiling|building) with cuDNN",
        r"Option WITH_CUDNN is enabled but corresponding dependency",
        r"Found cuDNN, but (?:we failed|it looks like the wrong version)",
        r"Warning: cuDNN is not (?:enabled|available)",
        r"cudnn\s+: No\s+-> ",
        unless_near=r"USE_CUDNN is set to 0",
    ),
    warning(
        "cudnn-older-than-built",
        "Paddle was built with another cuDNN than the {loaded} that it loads",
        r"but CUDNN version in your machine is (?P<loaded>\d[\d.]*\d)",
        help="Put the matching cuDNN first on LD_LIBRARY_PATH, or rebuild against this one.",
    ),
)
