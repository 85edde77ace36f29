"""The compilers that CMake's HIP language can use."""

import glob
import re
from collections.abc import Iterable, Iterator

from probes.files import distinct, exists, is_program, names, read_text
from probes.model import HipCompiler
from probes.versions import version_key

_LIBRARY_DIRS = ("lib", "lib64", "lib/x86_64-linux-gnu")
# CMake refuses the hipcc wrapper.
_COMPILERS = ("lib/llvm/bin/clang++", "llvm/bin/clang++", "bin/amdclang++", "bin/clang++")
_DEVICE_LIBRARIES = (
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/*/amdgcn/bitcode",
    "lib/llvm*/lib/clang/*/amdgcn/bitcode",
)


def _in_prefix(root: str) -> Iterator[HipCompiler]:
    package = next(filter(exists, (f"{root}/{lib}/cmake/hip-lang" for lib in _LIBRARY_DIRS)), None)
    if package is None:
        return
    numbered = sorted(names(f"{root}/bin", "clang++-"), key=lambda name: version_key(name[8:]), reverse=True)
    paths = (f"{root}/{name}" for name in (*_COMPILERS, *(f"bin/{name}" for name in numbered)))
    if path := next(filter(is_program, paths), None):
        stated = re.search(r'PACKAGE_VERSION "(\d+\.\d+)', read_text(f"{package}/hip-lang-config-version.cmake"))
        bitcode = (one for below in _DEVICE_LIBRARIES for one in sorted(glob.glob(f"{glob.escape(root)}/{below}")))
        yield HipCompiler(path, root, stated[1] if stated else None, next(bitcode, None))


def find_hip_compilers(prefixes: Iterable[str]) -> tuple[HipCompiler, ...]:
    """One for each ROCm, in the order of the prefixes."""
    return tuple(compiler for root in distinct(prefixes) for compiler in _in_prefix(root))
