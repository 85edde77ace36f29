"""What the toolkit at a prefix has and lacks."""

import os

from probes import headers
from probes.catalog import CATALOG
from probes.cpus import CUDA_TARGETS
from probes.elf import ElfFile
from probes.files import distinct, exists, first_file, names, read_text, real
from probes.layouts import layouts, packaging_of
from probes.model import Packaging, Toolkit
from probes.nvcc import nvcc_in, nvcc_version, real_nvcc
from probes.releases import compiler_limits
from probes.versions import leading_version, version_key

USUAL_LIBRARIES = ("cudart", "cublas", "curand", "cufft", "cusparse", "cusolver", "nvrtc", "nppc", "cuda")
_KNOWN_LIBRARIES = (
    *USUAL_LIBRARIES,
    *("cublasLt", "cublas_device", "cudadevrt", "cudart_static", "culibos", "cufftw", "cufile", "cupti"),
    *("nvJitLink", "nvjpeg", "nvToolsExt", "nvtx3interop"),
)
_NVCC_PLACES = ("/bin/nvcc", "/lib/nvidia-cuda-toolkit/bin/nvcc")
_SIGNS = ("include/cuda_runtime.h", "targets", "lib/libcudart.so")
_STEMS = ("cu", "npp", "nv")


def describe_toolkit(prefix: str, found_via: str) -> Toolkit | None:
    """None unless the prefix has CUDA's headers, an nvcc of its own, or conda's runtime libraries."""
    nvcc = nvcc_in(prefix)
    if not (nvcc or any(exists(f"{prefix}/{sign}") for sign in _SIGNS)):
        return None
    rows = layouts(prefix)
    header = first_file(f"{directory}/cuda_runtime.h" for includes, _ in rows for directory in includes)
    packaging = packaging_of(prefix)
    compiler = real_nvcc(nvcc) if nvcc else None
    is_own = bool(compiler and (header or compiler.removeprefix(real(prefix)) in _NVCC_PLACES))
    compiler_version = nvcc_version(compiler) if compiler and is_own else None
    if not header and not compiler_version:
        if packaging != "conda" or not exists(f"{prefix}/lib/libcudart.so"):
            return None
        nvcc = None
    include_dir = os.path.dirname(header) if header else None
    own = next((libraries for includes, libraries in rows if include_dir in includes), ())
    library_dirs = _library_dirs(prefix, packaging, own or rows[0][1])
    libraries = libraries_in(library_dirs)
    version = (headers.cuda_version(include_dir) if include_dir else None) or compiler_version
    version = version or _recorded_version(prefix, libraries.get("cudart"))
    limits = compiler_limits(version)
    return Toolkit(
        prefix,
        version,
        found_via,
        packaging,
        nvcc=nvcc,
        nvcc_version=compiler_version,
        include_dir=include_dir,
        library_dirs=library_dirs,
        libraries=libraries,
        missing=tuple(name for name in USUAL_LIBRARIES if name not in libraries),
        cpu=_cpu(libraries.get("cudart"), include_dir),
        limits=headers.host_compiler_limits(include_dir, limits) if include_dir else limits,
    )


def _library_dirs(prefix: str, packaging: Packaging, own: tuple[str, ...]) -> tuple[str, ...]:
    parent, name = os.path.split(prefix)
    others = []
    if packaging == "wheel" and name == "cuda_runtime":
        apart = ("cu1", *(name for name, row in CATALOG.items() if not row.in_toolkit))
        others = [f"{parent}/{part}/lib" for part in names(parent, _STEMS) if not part.startswith(apart)]
    elif packaging == "hpc-sdk":
        others = [f"{os.path.dirname(parent)}/math_libs/{name}/lib64"]
    elif name in ("cuda-10.1", "cuda-10.2") and parent.endswith("/usr/local"):
        # The system packages of these two releases put cuBLAS outside the toolkit.
        system = os.path.dirname(parent)
        others = [directory for directory in layouts(system)[0][1] if exists(f"{directory}/libcublas.so.10")]
    return tuple(distinct((*own, *others)))


def libraries_in(directories: tuple[str, ...]) -> dict[str, str]:
    """For each library the unversioned name, else the soname, else the archive or import library."""
    found: dict[str, str] = {}
    for directory in directories:
        files = names(directory, (*(f"lib{stem}" for stem in _STEMS), *_STEMS))
        for file in sorted(files, key=lambda file: (file.endswith(".a"), len(file))):
            name, _, suffix = file.removeprefix("lib").partition(".")
            wanted = name in _KNOWN_LIBRARIES or (name.startswith("npp") and "_" not in name)
            # A versioned libcuda is the driver's, not the toolkit's.
            linkable = suffix.partition(".")[0] in ("so", "a", "lib", "dylib") and not file.startswith("libcuda.so.")
            if wanted and linkable and name not in found and exists(f"{directory}/{file}"):
                found[name] = f"{directory}/{file}"
    if stub := first_file(f"{directory}/stubs/libcuda.so" for directory in directories):
        found["cuda"] = stub
    return found


def _recorded_version(prefix: str, cudart: str | None) -> str | None:
    in_json = read_text(f"{prefix}/version.json").partition('"cuda"')[2].partition('"version"')[2]
    # The soname of every CUDA 11 runtime ends in 11.0, so only a full file name tells the release.
    in_name = real(cudart).rpartition(".so.")[2] if cudart else ""
    recorded = in_json or read_text(f"{prefix}/version.txt") or (in_name if len(version_key(in_name)) > 2 else None)
    return leading_version(recorded, 2)


def _cpu(cudart: str | None, include_dir: str | None) -> str | None:
    with ElfFile(cudart or "") as file:
        return file.cpu or CUDA_TARGETS.get(os.path.basename(os.path.dirname(include_dir or "")))
