"""NCCL while building and loading. Its failures between processes are in `distributed.py`."""

import re

from doctor.logs.profile_remedies import library_files
from doctor.logs.signature import Advice, Seen, binary_fault, build_fault, warning
from doctor.logs.signatures.forms import (
    OPTIONAL_LOAD,
    missing_header,
    not_found,
    undeclared,
    unlinkable,
    unloadable,
    unresolved,
)

_NCCL = ("nccl",)
_WHERE = "<NCCL_DIR> is the directory with include/nccl.h; a pip wheel has only libnccl.so.2, so name that file"
_NEW_IN = {
    "2": r"ncclGroup(?:Start|End)|nccl(?:Uint8|Uint32|Int8|Int32|Float16|Float32|Float64)",
    "2.4": r"ncclCommAbort|ncclCommGetAsyncError",
    "2.7": r"ncclSend|ncclRecv",
    "2.10": r"ncclAvg|ncclBfloat16",
    "2.11": r"ncclRedOp(?:CreatePreMulSum|Destroy)",
    "2.13": r"ncclGetLastError|ncclRemoteError",
    "2.14": r"ncclCommInitRankConfig|ncclConfig_t|ncclInProgress|ncclCommFinalize",
    "2.18": r"ncclCommSplit",
    "2.19": r"ncclComm(?:Register|Deregister)|ncclMem(?:Alloc|Free)",
    "2.22": r"ncclGroupSimulateEnd",
    "2.23": r"ncclCommInitRankScalable",
    "2.27": r"ncclCommWindow(?:Register|Deregister)|ncclCommShrink",
}
_NEWER_NAMES = "|".join(_NEW_IN.values())
# Every NCCL has these, so where one is missing there is no NCCL at all.
_OLDEST_NAMES = r"nccl(?:GetUniqueId|GetErrorString|CommInitAll|CommInitRank|CommDestroy|AllReduce|Bcast)\b"


def _not_found(seen: Seen) -> Advice:
    help_ = (
        "Install NCCL 2 with its header (libnccl-dev, or conda's nccl), and tell the build where it is. "
        "For one GPU, turn the NCCL option (USE_NCCL) off."
    )
    advice = Advice("the build did not find NCCL", help_, (_WHERE,), remedy="nccl", wants=_NCCL)
    if seen.near(r"NCCL_INCLUDE_DIR-NOTFOUND/nccl\.h"):
        return advice._replace(title="Paddle did not find nccl.h under NCCL_ROOT", project="paddle")
    if seen.context.project == "other" and seen.near(r"missing: NCCL_INCLUDE_DIR\s+NCCL_LIBRARIES"):
        return advice._replace(flags=tuple(library_files("nccl", "NCCL_INCLUDE_DIR", "NCCL_LIBRARIES").split()))
    return advice


def _skipped(seen: Seen) -> Advice:
    return _not_found(seen)._replace(title="the build did not find NCCL and goes on without it")


def _too_old(seen: Seen) -> Advice:
    name = seen.value("name")
    version = next(version for version, names in _NEW_IN.items() if re.fullmatch(names, name, re.IGNORECASE))
    help_ = "Remove or upgrade the older NCCL, or name the newer one's header and library by their full paths."
    note = "with two copies the older often wins: look in conda, the nvidia-nccl wheel and LD_LIBRARY_PATH"
    return Advice(
        f"an NCCL is in use that is too old: {name} came with NCCL {version}",
        help_,
        (note,),
        remedy="nccl",
        wants=_NCCL,
    )


SIGNATURES = (
    build_fault(
        "nccl-not-found",
        "the build did not find NCCL",
        *not_found(r"'?(?:lib)?NCCL[\w.]*"),
        r"NCCL_INCLUDE_DIR-NOTFOUND/nccl\.h",
        r"set to NOTFOUND\..{0,600}?\bNCCL_\w+",
        r"NCCL 2\.0 library or its later version was not found",
        *missing_header(r"(?:[\w/]*/)?nccl\.h"),
        *unlinkable("nccl(?:_static)?"),
        r"Could not find any (?:lib)?nccl",
        r"Invalid path to NCCL",
        r"(?:cannot find -l|make target '|error: ')NCCL_\w+-NOTFOUND",
        r"file (?:failed to open for reading|STRINGS file)[^/]{0,60}\S*nccl\.h",
        r"Invalid TF_NCCL\w* setting",
        *undeclared(r"NCCL_(?:MAJOR|MINOR|VERSION_CODE)|nccl(?:Comm|Result|UniqueId|DataType)(?:_t)?"),
        advise=_not_found,
    ),
    binary_fault(
        "nccl-too-old",
        "the code uses a name from a newer NCCL",
        *undeclared(_NEWER_NAMES),
        *unresolved(rf"(?:{_NEWER_NAMES})\b"),
        rf"error[^\n]*DynLoad__(?P<name>{_NEWER_NAMES})\b",
        advise=_too_old,
        unless_near=rf"undefined reference to .{_OLDEST_NAMES}",
    ),
    binary_fault(
        "nccl-not-linked",
        "the code calls NCCL, but no libnccl with {name} is linked",
        *unresolved(r"nccl[A-Z][a-z\d]+(?:_v\d)?(?![\w(<:])"),
        help="Install NCCL and link it (-lnccl, or the project's NCCL option). Rebuild from clean if you changed that "
        "option.",
        note="if only a few names are missing, an older NCCL comes first",
        remedy="nccl",
        wants=_NCCL,
    ),
    binary_fault(
        "nccl-not-loaded",
        "the loader cannot find {name}",
        *unloadable("nccl"),
        r"dynamic library \((?P<name>libnccl[\w.]*)\) that Paddle depends on",
        r"Failed to (?:open|load) (?P<name>libnccl\.so[\d.]*\d|libnccl\.so)",
        r"(?:Failed|Unable) to (?:load|import) (?P<name>NCCL) library",
        r"NameError: name '(?P<name>nccl)GetVersion' is not defined",
        r"You may need to install '(?P<name>nccl2)' from NVIDIA",
        help="Install NCCL, and add its library directory to LD_LIBRARY_PATH.",
        note="a program that asks for plain libnccl.so needs that link, which the pip wheel lacks",
        unless=OPTIONAL_LOAD,
    ),
    warning(
        "nccl-skipped",
        "the build did not find NCCL and goes on without it",
        r"Could NOT find NCCL",
        r"Not compiling with NCCL support",
        r"NCCL (?:library |was )?not found",
        advise=_skipped,
    ),
)
