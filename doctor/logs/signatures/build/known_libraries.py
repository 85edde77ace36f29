"""Names that show which library they belong to, missing from the link or from its headers."""

import re

from doctor.logs.libraries import ANY_SYMBOL, named, owner, readable
from doctor.logs.library_advice import CLEAN, at_load_time
from doctor.logs.signature import Advice, Seen, binary_fault, build_fault
from doctor.logs.signatures.forms import OPTIONAL_LOAD, missing_header, no_member, undeclared, unresolved

_NAMESPACES = (
    "cv|at|c10|torch|caffe2?|nvinfer1|boost|google|tensorflow|paddle|absl|onnx|Ort|Eigen|pybind11|gloo|"
    "ceres|cutlass|cute|phi|Kokkos|pcl|YAML|fmt|spdlog"
)
_PREFIXES = {
    "PyTorch": r"TH(?:C|Cuda|Float|Double|Long|P)[A-Z_]\w+|(?:TORCH|C10|AT)_(?!EXTENSION)\w+",
    "FFmpeg": r"av(?:codec|format|io)?_\w+|AV[A-Z_]\w+",
    "Python": r"_?Py(?:Frame|Thread|Code|Unicode|Eval|Long)?_?[A-Z]\w+",
    "DLPack": r"kDL\w+",
    "protobuf": r"PROTOBUF_\w+",
}
# Each row: the library, the release that removed the names, and the names.
_REMOVED = (
    (
        "TensorRT",
        "10",
        r"[gs]etMax(?:BatchSize|WorkspaceSize)|getNbBindings|getBinding(?:Index|Name|Dimensions|DataType)|"
        r"bindingIsInput|setBindingDimensions|enqueueV2|buildEngineWithConfig|addFullyConnected|NvCaffeParser\.h|"
        r"NvUffParser\.h",
    ),
    ("TensorRT", "8", r"DimsN?CHW|buildCudaEngine|IPluginFactory|set(?:Fp16|Int8)Mode"),
    ("FFmpeg", "4", r"CODEC_FLAG_\w+|AVFMT_RAWPICTURE"),
    ("FFmpeg", "5", r"av_register_all|avcodec_(?:decode_video2|encode_video2|register_all)|av_free_packet"),
)


def symbol_advice(seen: Seen) -> Advice:
    """For a symbol that the linker or the loader misses, whether or not its library is known."""
    name = seen.value("name")
    library = owner(name)
    label = library.label if library else "its library"
    notes = [library.note] if library and library.note else []
    if re.search(r"nccl|cudnn|cuda|gpu", name, re.IGNORECASE):
        switch = "USE_NCCL" if "NCCL" in name else "USE_CUDNN" if "cudnn" in name.lower() else "its CUDA or GPU option"
        notes.insert(
            0, f"by its name it needs {switch}: a build without CUDA or that option, or stale objects, lack it"
        )
    if re.search(r"std::string const&|cxx11", seen.hits[0].text):
        notes.insert(0, "it has a std::string in it: check that both sides use the same _GLIBCXX_USE_CXX11_ABI")
    if re.search(r"_gpu\b", seen.hits[0].text):
        notes.insert(0, "a GPU function is missing: its .cu file was not compiled, as in a CPU-only build")
    if re.search(r"referenced from", seen.hits[0].text) and seen.near(r"cxx11|_ZNS[st]|St6vector"):
        notes.append("on macOS, gcc's standard library does not link with clang's libc++: use the same compiler")
    if "LNK20" in seen.hits[0].text:
        notes.append("on Windows, add the import library (.lib) to target_link_libraries or Additional Dependencies")
    belongs = f", which belongs to {label}" if library else ""
    flag = f" ({library.link})" if library and library.link else ""
    if at_load_time(seen):
        help_ = (
            f"The copy of {label} that is loaded is a different version than this was built against, or it was not "
            f"linked{flag}. `ldd` shows which it is: look for another copy in conda, site-packages and "
            f"LD_LIBRARY_PATH. Uninstall one of the two copies, and {CLEAN}."
        )
        return Advice(f"no loaded library has {readable(name)}{belongs}", help_, tuple(notes))
    help_ = (
        f"Put {label} on the link line{flag}, after the code that uses it. If it is linked, it is a different version "
        f"than the headers, from another copy, or stale from other options: keep one copy, and {CLEAN}."
    )
    return Advice(f"no linked library has {readable(name)}{belongs}", help_, tuple(notes))


def _removed(seen: Seen) -> Advice:
    name = seen.value("name")
    label, release = next(row[:2] for row in _REMOVED if re.fullmatch(row[2], name, re.IGNORECASE))
    help_ = f"Build against an older {label}, or use a release of the code for {label} {release}."
    return Advice(f"the code uses {name}, which {label} {release} removed", help_)


def _api_differs(seen: Seen) -> Advice | None:
    name, scope = seen.value("name"), seen.value("scope").partition("::")[0]
    if scope:
        library = owner(f"{scope}::") or named(scope)
        label = "protobuf or glog" if scope == "google" else library.label if library else scope
    elif not (label := next((label for label, names in _PREFIXES.items() if re.fullmatch(names, name)), "")):
        return None
    help_ = (
        f"The installed {label} is too old or too new for the code, or another copy comes first on the include path. "
        f"Install the matching {label} version, or use a release of the code for yours."
    )
    return Advice(f"the headers of {label} lack {name}: the code is probably for another version of it", help_)


_REMOVED_NAMES = "|".join(names for _, _, names in _REMOVED)

SIGNATURES = (
    binary_fault(
        "known-library-not-linked",
        "a symbol of a known library is missing when linking or loading",
        *unresolved(rf"(?:{ANY_SYMBOL})[\w:~]*"),
        advise=symbol_advice,
        # A test of CMake's may fail.
        unless_near=r"cmTC_",
        vague=True,
        unless=rf"warning|{OPTIONAL_LOAD}|undefined symbol: _Z\w*cxx11|\[abi:cxx11\]|std::__cxx11::|std::string const&",
    ),
    build_fault(
        "library-left-off-link-line",
        "the code uses {name}, which is not on the link line",
        r"(?P<name>lib[\w.+-]+): error adding symbols: DSO missing from command line",
        help="Add it, after the objects that use it.",
        vague=True,
    ),
    build_fault(
        "library-api-removed",
        "the code uses a name that TensorRT or FFmpeg removed",
        *undeclared(_REMOVED_NAMES),
        *no_member(r"nvinfer1[\w:]*", _REMOVED_NAMES),
        *missing_header(_REMOVED_NAMES),
        advise=_removed,
    ),
    build_fault(
        "tensorrt-signatures-changed",
        "the code overrides TensorRT's methods with the signatures of another TensorRT version",
        r"(?:looser (?:exception|throw) specif|exception specification for virtual function).{0,600}?nvinfer1::",
        r"enqueue\([^\n]*marked '?override",
        help="TensorRT 8 made them noexcept, and changed enqueue. Use the branch of the code for your TensorRT "
        "version, or the TensorRT that it names.",
    ),
    build_fault(
        "library-api-differs",
        "the code is for another version of a known library",
        *no_member(rf"(?:{_NAMESPACES})(?:::[\w:<>]+)?"),
        *undeclared("|".join(_PREFIXES.values())),
        rf"error\s?: no matching function for call to '(?P<scope>{_NAMESPACES})::(?P<name>[\w:]+)",
        rf"error\s?: (?:no suitable|cannot convert|conversion from)[^\n]*?'(?:const )?(?P<scope>{_NAMESPACES})::"
        r"[^\n]*? to [^\n']*'(?P<name>[\w:]+)",
        rf"'(?P<scope>{_NAMESPACES})::(?P<name>\w+)' has not been declared",
        rf"no instance of overloaded function '(?P<scope>{_NAMESPACES})::(?P<name>[\w:]+)'",
        advise=_api_differs,
        vague=True,
        foreign_only=True,
    ),
)
