"""Linking and loading, whatever the library."""

from doctor.logs.libraries import named, owner
from doctor.logs.library_advice import install, notes_on, onto_linker_path, onto_loader_path
from doctor.logs.signature import Advice, Seen, binary_fault, build_fault
from doctor.logs.signatures.build.known_libraries import symbol_advice
from doctor.logs.signatures.forms import OPTIONAL_LOAD, unlinkable, unresolved

_OWN_LIBRARY = (
    "if it is the project's own, it was not built: look for an earlier error, or a build step that was left out"
)
_LIBRARY_OF = {"pthread_": "-pthread", "gomp_": "-fopenmp", "shm_open": "-lrt", "dlopen": "-ldl"}


def _indirect(seen: Seen) -> Advice:
    notes = ("conda's linker (compiler_compat/ld) searches neither the system's directories nor ld.so.conf",)
    help_ = (
        "Add its directory with -Wl,-rpath-link,DIR in LDFLAGS, or to LD_LIBRARY_PATH for the build. "
        "If it is not there, install that version."
    )
    title = f"the linker cannot find {seen.value('name')}, which another library needs"
    if "libnvidia" in seen.value("name"):
        help_ = (
            "It is part of the driver: add the driver's library directory to LD_LIBRARY_PATH, or link against the "
            "toolkit's stub libcuda."
        )
    return Advice(title, help_, notes if seen.near("compiler_compat|conda-linux-gnu") else ())


def _not_linked(seen: Seen) -> Advice:
    name = seen.value("name")
    library = next(library for start, library in _LIBRARY_OF.items() if name.lower().startswith(start))
    return Advice(
        f"{name} is not linked: it comes from {library}", "Add it to the link line, after the libraries that use it."
    )


def _not_loaded(seen: Seen) -> Advice:
    name = seen.value("name")
    library = named(name)
    package = f" (on Debian and Ubuntu, {library.package} brings it)" if library and library.package else ""
    help_ = (
        f"Install {library.label if library else 'it'}{package} in that version, and {onto_loader_path(name)}. "
        "If only a different version is installed, rebuild against that."
    )
    return Advice(f"the loader cannot find {name}", help_, notes_on(name) or (_OWN_LIBRARY,))


def _string_abi(seen: Seen) -> Advice:
    library = owner(seen.near(r"(?:undefined reference to .|undefined symbol: )([\w:]+)"))
    label = library.label if library else "a C++ library"
    help_ = (
        "If only functions with a std::string are missing, build everything with the same compiler and the same value "
        f"of _GLIBCXX_USE_CXX11_ABI. Otherwise link it{f' ({library.link})' if library and library.link else ''}, in "
        "the same version as its headers: a different version usually means two copies."
    )
    return Advice(f"{label} is not linked, or was built with the other std::string ABI", help_)


def _not_linkable(seen: Seen) -> Advice:
    name = seen.value("name")
    if name.lower() in ("x64", "lib", "lib64"):
        help_ = "Give the library variable (CUDNN_LIBRARY or the like) the full path of the library file."
        return Advice(f"a directory, {name}, was given where the linker needs a library", help_)
    if name in ("m", "pthread", "rt", "dl", "stdc++") and seen.context.windows:
        return Advice(f"the build links {name}, a Unix library", "Take it out of target_link_libraries under MSVC.")
    help_ = f"{install(name)} If it is installed, {onto_linker_path(seen)}."
    return Advice(f"the linker does not find the library {name}", help_, (_OWN_LIBRARY,))


SIGNATURES = (
    build_fault(
        "indirect-library-not-found",
        "the linker cannot find a library that another library needs",
        r"warning: (?P<name>lib(?!cuda\.so)[\w.+-]+), needed by \S+ not found",
        r"compiler_compat/ld: \S+\.so[\d.]*: undefined reference to '\w+@+(?P<name>(?:libcu|libnv|GOMP|OMP)[\w.]+)",
        advise=_indirect,
        only_near=r"undefined reference",
    ),
    binary_fault(
        "device-link-missing",
        "device code in separate files was not put through nvcc's device link",
        *unresolved(r"(?:__cudaRegisterLinkedBinary|__fatbinwrap_)\w*"),
        r"Unresolved extern function '",
        help="Set CUDA_SEPARABLE_COMPILATION and CUDA_RESOLVE_DEVICE_SYMBOLS on the target (by hand: -rdc=true, then "
        "nvcc -dlink), and link cudadevrt.",
    ),
    binary_fault(
        "library-not-loaded",
        "the loader cannot find a library",
        r"(?:error while loading shared libraries|Error|Exception): (?:/\S*/)?(?P<name>lib(?!cuda\.|"
        r"nvidia-ml)[\w.+-]+): cannot open shared object",
        r"Library not loaded: \S*?(?P<name>lib[\w.+-]+\.dylib)",
        r"Failed to find dynamic library: (?:\S*/)?(?P<name>lib[\w.+-]+) \(",
        r"^\s*(?P<name>lib(?!cuda\.|nvidia-ml)[\w.+-]+) => not found",
        r"dynamic library \((?P<name>[\w.+-]+)\) that Paddle depends on",
        advise=_not_loaded,
        # It tried several versions.
        unless_near=r"Successfully loaded",
        vague=True,
        unless=rf"^(?!F\d).*(?:{OPTIONAL_LOAD})",
    ),
    binary_fault(
        "string-abi-differs",
        "a C++ library is not linked, or has the other std::string ABI",
        r"undefined reference to '(?:cv|google|gflags|leveldb|caffe2?|boost|absl|tensorflow|"
        r"paddle\w*)::[^\n]*(?:\[abi:cxx11\]|std::__cxx11::|std::string const&)",
        r"undefined symbol: _ZN\w*(?:B5cxx11|St7__cxx11)",
        advise=_string_abi,
        vague=True,
        unless=OPTIONAL_LOAD,
    ),
    build_fault(
        "static-library-without-pic",
        "a static library without position-independent code is being linked into a shared one",
        r"can not be used when making a (?:shared|PIE) object; recompile with",
        help="Rebuild the library that the message names with -fPIC (CMAKE_POSITION_INDEPENDENT_CODE=ON), or link its "
        "shared version.",
    ),
    build_fault(
        "library-not-linkable",
        "the linker does not find a library",
        *unlinkable(r"\w[\w.+-]*"),
        advise=_not_linkable,
        unless=r"-NOTFOUND",
        vague=True,
    ),
    build_fault(
        "system-library-not-linked",
        "pthread, OpenMP, rt or dl is not linked",
        *unresolved(rf"(?:{'|'.join(_LIBRARY_OF)})\w*"),
        advise=_not_linked,
        # CMake's search for threads fails to link on purpose.
        unless_near=r"cmTC_|CheckSymbolExists",
        vague=True,
    ),
    binary_fault(
        "symbol-not-loaded",
        "no loaded library has a symbol",
        r"(?:Error|\.so[\d.]*): (?:\S+ )?undefined symbol: (?P<name>\w+)",
        r"Symbol not found(?::| in flat namespace) '?_(?P<name>\w+)",
        advise=symbol_advice,
        unless=rf"{OPTIONAL_LOAD}|\bl?ld\b",
        vague=True,
    ),
    build_fault(
        "library-needs-symbol",
        "no linked library has a symbol that a shared library needs",
        r"lib[\w+-]+\.so[\d.]*: undefined reference to '(?P<name>[\w:~]+)",
        advise=symbol_advice,
        vague=True,
    ),
)
