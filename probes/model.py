"""What the probes find. Paths are absolute strings and versions are dotted strings; `None` means not known."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from probes.catalog import CATALOG

Packaging = Literal["system", "directory", "conda", "wheel", "hpc-sdk"]
CompilerFamily = Literal["gcc", "clang", "msvc"]


class CompilerLimits(NamedTuple):
    """The host compilers that a toolkit accepts, all bounds inclusive."""

    max_gcc: int | None = None
    max_clang: int | None = None
    min_msvc: int | None = None
    max_msvc: int | None = None


class Toolkit(NamedTuple):
    prefix: str
    """The directory above bin/nvcc, as the user knows it."""
    version: str | None
    """Major and minor, from the headers where there are any."""
    found_via: str
    packaging: Packaging = "directory"
    named: bool = False
    """The user's environment points at it: a variable, a search path, an active environment or a loaded module."""
    nvcc: str | None = None
    """A path under which nvcc can compile: for conda, never the link under targets/."""
    nvcc_version: str | None = None
    include_dir: str | None = None
    """Holds cuda_runtime.h."""
    library_dirs: tuple[str, ...] = ()
    libraries: Mapping[str, str] = {}
    """The file for each library present, by its short name: "cudart", "cublas", "curand", and "cuda" for the stub."""
    missing: tuple[str, ...] = ()
    """Usual libraries that it lacks."""
    cpu: str | None = None
    limits: CompilerLimits = CompilerLimits()
    module: str | None = None
    """The environment module that provides it, as `module load` takes it."""


class Library(NamedTuple):
    """One install of a library of the catalogue."""

    component: str
    prefix: str
    found_via: str
    packaging: Packaging = "directory"
    named: bool = False
    include_dir: str | None = None
    header_version: str | None = None
    library: str | None = None
    """The file to link: the unversioned name where there is one, else the soname, else the static archive."""
    library_version: str | None = None
    """As much of it as the library tells; for a cuDNN wheel that may be the major alone."""
    static_library: str | None = None
    cuda: str | None = None
    """The CUDA that it was built for: "12.8", or only "12"."""
    cpu: str | None = None
    needs: tuple[str, ...] = ()
    """CUDA libraries without which it does not load, such as "libcudart.so.11.0"."""
    parts: Mapping[str, str | None] = {}
    """For Neuware, the version of each library present: "cnrt", "cnnl", "cncl"."""
    module: str | None = None
    """The environment module that provides it, as `module load` takes it."""

    @property
    def version(self) -> str | None:
        return self.header_version or self.library_version

    @property
    def mismatched(self) -> bool:
        """Header and library are of different releases, as far as both tell."""
        pairs = zip((self.header_version or "").split("."), (self.library_version or "").split("."), strict=False)
        return any(header and library and header != library for header, library in pairs)


class Driver(NamedTuple):
    version: str
    found_via: str


class Gpu(NamedTuple):
    name: str
    architecture: int | None
    """Compute capability without the dot: 89."""


class Compiler(NamedTuple):
    family: CompilerFamily
    version: str
    c: str
    cxx: str | None


class Module(NamedTuple):
    """An environment module, of Environment Modules or Lmod."""

    name: str
    """As `module load` takes it: "CUDA/12.4.0"."""
    component: str
    """A library of the catalogue, or "cuda", "gcc" or "cmake"."""
    version: str | None
    prefix: str | None
    loaded: bool
    file: str


class HipCompiler(NamedTuple):
    path: str
    root: str
    """That of its ROCm."""
    version: str | None
    """HIP's."""
    device_libraries: str | None


class Machine:
    """One of which nothing is known. `probes.scan.Scan` is the one that this runs on."""

    toolkits: tuple[Toolkit, ...] = ()
    hip_compilers: tuple[HipCompiler, ...] = ()
    driver: Driver | None = None
    gpus: tuple[Gpu, ...] = ()
    cpu: str | None = None
    """ "x86_64", "aarch64" or "ppc64le": the spelling of every `cpu` here."""
    cmakes: Mapping[str, str] = {}
    """The version of each CMake executable seen, by its path."""
    prefixes: tuple[str, ...] = ()
    """Every directory seen that may hold an install, those that the user names first."""
    searched: tuple[str, ...] = ()
    """Where the search went, in a few words each."""
    cut_short: bool = False
    """The search reached its bound before it was done."""

    def installs_of(self, component: str) -> tuple[Library, ...]:
        return ()

    @property
    def libraries(self) -> tuple[Library, ...]:
        """Those that a plain `probe` lists."""
        listed = (name for name, row in CATALOG.items() if row.shown != "on demand")
        return tuple(library for name in listed for library in self.installs_of(name))
