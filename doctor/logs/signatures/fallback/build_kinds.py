"""Build faults of which only the kind can be told."""

from doctor.logs.signature import RELEASED_CODE, binary_fault, build_fault
from doctor.logs.signatures.build.known_libraries import symbol_advice
from doctor.logs.signatures.forms import A_BUILD, OPTIONAL_LOAD, no_member, unlinked

_AT = r"[\w./\\+-]*[:(\d)]+\s?:? error(?: C\d+)?\s?: "
# These are raised inside a header by the code that calls it.
_CALLERS_FAULT = r"(?!static.assert|no instance|no operator|no suitable|no match|#error|incomplete|cannot convert)"

SIGNATURES = (
    build_fault(
        "symbol-undefined",
        "no linked library has a symbol that released code uses",
        *unlinked(r"(?!main\b)[a-z_][\w:~]*"),
        advise=symbol_advice,
        unless=OPTIONAL_LOAD,
        foreign_only=True,
    ),
    build_fault(
        "symbol-defined-twice",
        "two objects on the link line define {name}",
        r"multiple definition of '(?P<name>[\w:~]+)",
        r"error LNK2005: '?(?P<name>[^\n]{1,80}?) already defined",
        r"duplicate symbol:? '?(?P<name>\w[\w:]*)",
        help="Rebuild from clean, with one copy of each library and no stray duplicate of a source file. Old C code "
        "needs -fcommon since GCC 10.",
        foreign_only=True,
    ),
    build_fault(
        "toolkit-header-rejected",
        "a header of the CUDA toolkit does not compile",
        rf"(?<!-)cuda(?!-nn)[\w./\\-]*[/\\]include[/\\]{_AT}{_CALLERS_FAULT}",
        rf"/usr/include/(?:thrust|cub|crt)/{_AT}{_CALLERS_FAULT}",
        help="Check that this CUDA version supports the host compiler and the project (often it needs a newer "
        "toolkit), and that nvcc and the headers are not from two copies.",
        note="in code of your own, a macro or a missing brace before the #include does the same",
    ),
    build_fault(
        "script-stops-over-gpu",
        "the project's script stops the configure over {name}",
        r"CMake Error at [^\n]*?\(message\):\s*[^\n]*?(?<![\w/\\.-])(?:USE_|WITH_)?(?P<name>cuDNN|NCCL|CUDA"
        r"|nvcc)(?![a-z/\\-])",
        r"CMake Error at [^\n]*?Find(?P<name>cuDNN|NCCL|CUDA)\w*\.cmake",
        r"(?:configure failed: |configure: error: |Makefile[\w.]*:\d+: \*\*\* )[^\n]*?\b(?P<name>cuDNN|NCCL|"
        r"CUDA|nvcc)\b",
        help="Its message says what it lacks. Install {name} in a version that the project supports, or give the path "
        "of the right copy (CUDA_TOOLKIT_ROOT_DIR, --with-cuda or the like), and configure in an empty build "
        "directory.",
    ),
    build_fault(
        "device-symbol-undefined",
        "nvcc's device link does not find {name}",
        r"nvlink error\s*: Undefined reference to '(?P<name>\w+)",
        help="Rebuild from clean, with the same architectures and host compiler for every file. Each file with device "
        "code that another calls needs -rdc=true and a place on the link line.",
    ),
    build_fault(
        "fetch-failed",
        "a step of the build could not reach the network",
        r"curl: \(\d+\) ",
        r"Could\s?n[o']t resolve (?:host|proxy)",
        r"unable to resolve host address",
        help="Check the network and set https_proxy, or download the file on another machine and put it where the "
        "build looks for it.",
        only_near=A_BUILD,
    ),
    binary_fault(
        "headers-and-library-differ",
        "the {name} that is loaded is not the one whose headers were compiled in: there are two copies",
        r"The (?P<name>\w+) header files used to compile this application do not match",
        r"(?P<name>\w+) library version mismatched error",
        help="Keep one copy, often by leaving the conda environment, and rebuild from clean. `ldd` shows which is "
        "loaded.",
    ),
    build_fault(
        "bundled-code-differs",
        "released code does not fit the declaration of {name}: the headers are of a different version than it was "
        "written for",
        *no_member(r"(?!std)[\w:<>]+"),
        r"error\s?: '[^\n']*?(?P<name>[\w:]+)\([^\n]*marked '?override'?, but does not override",
        r"exception specification for virtual function '(?P<name>[\w:]+)' is incompatible",
        r"looser (?:exception specification|throw specifier)[^\n]*?(?P<name>[\w:]+)\(",
        r"no match(?:ing function)? for call to '\(?(?P<name>[\w:]+::\w+)",
        help="Use the version of that library which the project names: update the git submodules, and look for an "
        "older or newer copy that comes first on the include path.",
        only_near=RELEASED_CODE,
    ),
)
