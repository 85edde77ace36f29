"""Libraries and modules that the loader refuses, whatever they are."""

from doctor.logs.signature import binary_fault
from doctor.logs.signatures.forms import OPTIONAL_LOAD

SIGNATURES = (
    binary_fault(
        "python-differs",
        "the module, or Boost.Python under it, was built for another Python than the one that imports it",
        r"dynamic module does not define (?:module export|init) function",
        help="Rebuild from clean with the same Python's headers, library and Boost.Python (PYTHON_EXECUTABLE, "
        "PYTHON_LIBRARIES).",
        note="a module that was renamed after it was built also lacks its export function",
    ),
    binary_fault(
        "cpu-instruction-missing",
        "the program uses CPU instructions (usually AVX) that this processor lacks",
        r"Illegal instruction \(core dumped\)",
        help="Rebuild on this machine, or without -march=native and the project's AVX options; or install its noavx "
        "package.",
        vague=True,
    ),
    binary_fault(
        "numpy-differs",
        "a module was built against another NumPy than the one that is installed, whose ABI differs",
        r"Error: (?:numpy\.core\.multiarray failed to import|_ARRAY_API not found)",
        r"RuntimeError: Numpy is not available",
        help="Rebuild it against this NumPy, or install the one of its time (often `numpy<2`).",
        vague=True,
        unless=r"warning",
    ),
    binary_fault(
        "executable-stack",
        "{name} asks for an executable stack, which glibc 2.41 and some sandboxes refuse",
        r"(?P<name>lib[\w.+-]+): cannot enable executable stack",
        help="Upgrade the package, or clear the mark: `patchelf --clear-execstack` or `execstack -c`.",
    ),
    binary_fault(
        "static-tls-full",
        "a library was loaded too late to get static thread-local storage; memory is not short",
        r"(?P<name>lib[\w.+-]+): cannot allocate memory in static TLS",
        help="Load it first: change the import order, or name it (often libgomp) in LD_PRELOAD.",
        unless=OPTIONAL_LOAD,
    ),
    binary_fault(
        "binary-for-another-system",
        "a library or package was built for another system, CPU architecture, page size or Python version",
        r"is not a supported wheel on this platform",
        help="Install its build for this platform (Linux, macOS or Windows; x86_64 or arm64; 64-bit), and for this "
        "Python.",
    ),
    binary_fault(
        "module-pair-differs",
        "two compiled modules do not share their pybind11 types: their compiler, C++ ABI or version differs, or one is "
        "loaded twice",
        r"could not convert default argument[^\n]*type not registered yet",
        help="Uninstall both, and install matching versions from one source, or build both with the same compiler.",
    ),
)
