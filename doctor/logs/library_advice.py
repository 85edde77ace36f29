"""What to do about a library that a build or the loader does not find, in the terms of the log's system."""

import re

from doctor.logs.libraries import named
from doctor.logs.signature import Seen

CLEAN = "rebuild from clean (`make clean`, or an empty build directory)"


def install(name: str) -> str:
    library = named(name)
    if not library:
        return (
            f"Install the package that provides {name}." if name.isalnum() else "Install the package that provides it."
        )
    package = f" ({library.package} on Debian and Ubuntu)" if library.package else ""
    return f"Install {library.label} with its development files{package}."


def notes_on(name: str) -> tuple[str, ...]:
    if re.search(r"opencv.*(?:xfeatures2d|ximgproc|aruco|cuda|tracking|face)", name):
        return ("this module is in opencv_contrib: build OpenCV with OPENCV_EXTRA_MODULES_PATH",)
    if name.endswith(".pb.h"):
        return ("protoc generates it during the build: look for an earlier error in protobuf's download or build",)
    library = named(name)
    return (library.note,) if library and library.note else ()


def onto_loader_path(name: str) -> str:
    if name.lower().endswith(".dll"):
        return "put the DLL's directory on PATH (for Python 3.8 and later, call os.add_dll_directory)"
    if name.endswith("dylib"):
        return "add its directory to DYLD_LIBRARY_PATH, or to the rpath with install_name_tool"
    return "add its directory to the loader's search path (LD_LIBRARY_PATH, or ldconfig)"


def onto_linker_path(seen: Seen) -> str:
    if seen.context.windows:
        return "add its directory to the library path (LIB or /LIBPATH)"
    return "add its directory to the library path (LIBRARY_PATH or -L; LD_LIBRARY_PATH does not count for linking)"


def at_load_time(seen: Seen) -> bool:
    line = seen.hits[0].text
    return bool(re.search(r"undefined symbol|symbol not found", line, re.I)) and not re.search(r"\bl?ld\b", line)
