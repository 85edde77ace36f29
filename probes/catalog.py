"""The libraries of the GPU stack, one row each. No other code knows one from another."""

from typing import Literal, NamedTuple

from probes.versions import version_key

Ranges = tuple[tuple[str, tuple[int, ...]], ...]
"""The first release of each range, oldest first, with what holds from there on."""


class GpuLibrary(NamedTuple):
    name: str
    """For --want and the JSON. In capitals, it starts the variables that point at an install."""
    label: str
    header: str
    stems: tuple[str, ...]
    """The library to link, as for -l; then others whose use also shows that a build has it."""
    sonames: tuple[int, ...] = ()
    """The majors to try where there is neither a header nor an unversioned name, newest first."""
    shown: Literal["always", "in probe", "on demand"] = "on demand"
    """On demand is in `probe --all`, and in a diagnosis whose build asks for it or has it."""
    smoke_test: str = ""
    """The body of a C++ main() that needs the header and the library, and no GPU."""

    # Where it lies.
    wheel_dirs: tuple[str, ...] = ()
    """Its prefixes in a site-packages."""
    subdirectories: tuple[str, ...] = ()
    """Of include/ and lib/, where some packages put it."""
    unpacks_to: str | None = None
    """The prefix, below the directory that a variable names."""
    directory_words: tuple[str, ...] = ()
    """What directories that hold it are called, if not by `name`."""
    parts: tuple[str, ...] = ()
    """Libraries beside it with versions of their own."""

    # Its version.
    version_macros: tuple[tuple[str, ...], ...] = ()
    """The first set that is wholly defined counts."""
    version_header: str | None = None
    """Read where `header` does not define them."""
    numbered_by_abi: bool = False
    """The number in the library's file name is not its release."""
    banner: str | None = None
    """The start of a text in the library that goes on "2.26.5+cuda12.8"."""

    # The CUDA and the cards that it is for.
    needs_cuda: bool = True
    in_toolkit: bool = False
    """It is released with the toolkit, and goes with no other."""
    cudart_function: str | None = None
    """Returns the CUDA version that it was built with."""
    cores: tuple[str, ...] = ()
    """Where the library only dispatches: the siblings that may hold that function."""
    cublas_users: tuple[str, ...] = ()
    """Siblings that hold the name of the cuBLAS that they open."""
    cuda_majors: Ranges = ()
    oldest_card: Ranges = ()
    removals: tuple[tuple[str, int, str], ...] = ()
    """A release, its version code, and one function that stands for the interface which it removed."""

    # Packages with the header. {major} and {minor} are those of CUDA.
    conda: str | None = None
    pip: str | None = None
    wheels_since: int = 11
    """The first CUDA major for which there are any."""
    wheel_major: int | None = None
    """That of today's wheels, if it is not the first of `sonames`."""
    apt: str | None = None
    """From NVIDIA's repository, if it needs CUDA."""
    jetpack: str | None = None

    @property
    def stem(self) -> str:
        return self.stems[0]

    @property
    def program(self) -> str:
        return f"#include <{self.header}>\nint main(void) {{ {self.smoke_test} }}\n"

    def cuda_majors_of(self, version: str | None) -> tuple[int, ...]:
        """Those for which this release can have been built; for a bare major, those of all its releases."""
        key = version_key(version)
        if len(key) == 1:
            ranges = (majors for first, majors in self.cuda_majors if version_key(first)[0] == key[0])
            return tuple(sorted({major for majors in ranges for major in majors}))
        return _in_range(self.cuda_majors, version)

    def oldest_card_of(self, version: str | None) -> int:
        return min(_in_range(self.oldest_card, version), default=0)


def _in_range(ranges: Ranges, version: str | None) -> tuple[int, ...]:
    return next((value for first, value in reversed(ranges) if version_key(first) <= version_key(version)), ())


def _macros(pattern: str, parts: str = "MAJOR MINOR PATCH") -> tuple[str, ...]:
    return tuple(map(pattern.format, parts.split()))


_ROWS = (
    GpuLibrary(
        "cudnn",
        "cuDNN",
        "cudnn.h",
        ("cudnn",),
        (10, 9, 8, 7),
        "always",
        "return cudnnGetVersion() == 0;",
        wheel_dirs=("nvidia/cudnn",),
        unpacks_to="cuda",
        version_macros=(_macros("CUDNN_{}", "MAJOR MINOR PATCHLEVEL"),),
        version_header="cudnn_version.h",
        cudart_function="cudnnGetCudartVersion",
        cores=("cudnn_graph", "cudnn_ops_infer"),
        cublas_users=("cudnn_adv", "cudnn_ops_infer"),
        cuda_majors=(
            *(("5.0", (7, 8)), ("7.0", (8, 9)), ("7.3", (9, 10)), ("8.0", (10, 11))),
            *(("8.8", (11, 12)), ("9.0", (11, 12)), ("9.11", (12, 13)), ("10.0", ())),
        ),
        oldest_card=(("9.11", (75,)),),
        removals=(("8", 8000, "cudnnGetConvolutionForwardAlgorithm"), ("9", 90000, "cudnnSetRNNDescriptor_v6")),
        conda="cudnn",
        pip="nvidia-cudnn-cu{major}",
        wheel_major=9,
        apt="libcudnn9-dev-cuda-{major}",
        jetpack="nvidia-cudnn-dev",
    ),
    GpuLibrary(
        "nccl",
        "NCCL",
        "nccl.h",
        ("nccl",),
        (2,),
        "always",
        "int version; return ncclGetVersion(&version);",
        wheel_dirs=("nvidia/nccl",),
        unpacks_to="build",
        version_macros=(_macros("NCCL_{}"),),
        banner="NCCL version ",
        conda="nccl",
        pip="nvidia-nccl-cu{major}",
        apt="'libnccl2=*+cuda{major}.?' 'libnccl-dev=*+cuda{major}.?'",
    ),
    GpuLibrary(
        "neuware",
        "Neuware",
        "cnrt.h",
        ("cnrt",),
        shown="in probe",
        directory_words=("neuware", "cambricon"),
        parts=("cnrt", "cnnl", "cncl", "cndrv", "cndev", "cnpapi", "mluops"),
        needs_cuda=False,
    ),
    GpuLibrary(
        "tensorrt",
        "TensorRT",
        "NvInfer.h",
        ("nvinfer", "nvinfer_lean", "nvinfer_10"),
        (11, 10, 8, 7),
        smoke_test="return getInferLibVersion() == 0;",
        wheel_dirs=("tensorrt_libs",),
        version_macros=(_macros("NV_TENSORRT_{}"), _macros("TRT_{}_ENTERPRISE")),
        version_header="NvInferVersion.h",
        oldest_card=(("10.5", (75,)),),
        jetpack="nvidia-tensorrt-dev",
    ),
    GpuLibrary(
        "cusparselt",
        "cuSPARSELt",
        "cusparseLt.h",
        ("cusparseLt",),
        (0,),
        smoke_test="cusparseLtHandle_t handle; return cusparseLtInit(&handle);",
        wheel_dirs=("cusparselt", "nvidia/cusparselt"),
        version_macros=(_macros("CUSPARSELT_VER_{}"),),
        conda="cusparselt",
        pip="nvidia-cusparselt-cu{major}",
        wheels_since=12,
    ),
    GpuLibrary(
        "cudss",
        "cuDSS",
        "cudss.h",
        ("cudss",),
        (0,),
        smoke_test="int major; return cudssGetProperty(MAJOR_VERSION, &major);",
        wheel_dirs=("nvidia/cu12", "nvidia/cu13"),
        version_macros=(_macros("CUDSS_VERSION_{}"),),
        conda="libcudss-dev",
        pip="nvidia-cudss-cu{major}",
        wheels_since=12,
    ),
    GpuLibrary(
        "cutensor",
        "cuTENSOR",
        "cutensor.h",
        ("cutensor",),
        (2, 1),
        smoke_test="return cutensorGetVersion() == 0;",
        wheel_dirs=("cutensor",),
        subdirectories=("11", "12", "13"),
        version_macros=(_macros("CUTENSOR_{}"),),
        conda="cutensor",
        pip="cutensor-cu{major}",
    ),
    GpuLibrary(
        "cufile",
        "cuFile",
        "cufile.h",
        ("cufile",),
        (0,),
        smoke_test="return cuFileDriverOpen().err;",
        wheel_dirs=("nvidia/cufile",),
        in_toolkit=True,
        conda="libcufile-dev",
        apt="libcufile-dev-{major}-{minor}",
    ),
    GpuLibrary(
        "cupti",
        "CUPTI",
        "cupti.h",
        ("cupti",),
        (13, 12),
        smoke_test="uint32_t version; return cuptiGetVersion(&version);",
        wheel_dirs=("nvidia/cuda_cupti",),
        in_toolkit=True,
        conda="cuda-cupti-dev",
        apt="cuda-cupti-dev-{major}-{minor}",
        jetpack="nvidia-cuda-dev",
    ),
    GpuLibrary(
        "nvshmem",
        "NVSHMEM",
        "nvshmem.h",
        ("nvshmem_host", "nvshmem"),
        (3, 2),
        smoke_test="return nvshmem_my_pe();",
        wheel_dirs=("nvidia/nvshmem",),
        version_macros=(_macros("NVSHMEM_VENDOR_{}_VERSION"),),
        version_header="non_abi/nvshmem_version.h",
        pip="nvidia-nvshmem-cu{major}",
    ),
    GpuLibrary(
        "mpi",
        "MPI",
        "mpi.h",
        ("mpi", "mpich", "msmpi"),
        (40, 12),
        smoke_test="int major, minor; return MPI_Get_version(&major, &minor);",
        subdirectories=("mpi",),
        directory_words=("openmpi", "mpich", "mvapich"),
        version_macros=(_macros("OMPI_{}_VERSION", "MAJOR MINOR RELEASE"),),
        numbered_by_abi=True,
        needs_cuda=False,
        conda="openmpi",
        apt="libopenmpi-dev",
    ),
    GpuLibrary(
        "mkl",
        "MKL",
        "mkl.h",
        ("mkl_rt", "mkl_core"),
        (3, 2, 1),
        smoke_test="return mkl_get_max_threads() == 0;",
        subdirectories=("mkl", "intel64"),
        directory_words=("oneapi",),
        version_macros=(("__INTEL_MKL__", "__INTEL_MKL_UPDATE__"),),
        version_header="mkl_version.h",
        numbered_by_abi=True,
        needs_cuda=False,
        conda="mkl-devel",
        pip="mkl-devel",
    ),
)
CATALOG = {row.name: row for row in _ROWS}
