"""Other programs, asked at run time for something that they were built without."""

from doctor.logs.signature import Advice, Seen, binary_fault, warning
from doctor.logs.signatures.gpu.features_off import built_without

_NEEDS_BOTH = "the build needs its option for the library, and must also find the library"
_OLD_COPY = "if you did turn it on, an older copy is being loaded: uninstall it, and reinstall from a clean build"


def _opencv(seen: Seen) -> Advice:
    note = "the opencv-python wheels have no CUDA: uninstall them, or they hide your own build"
    return built_without("opencv", "OpenCV", "cudnn" if seen.near(r"dnn") else "cuda", "CUDA", note)


def _ggml(seen: Seen) -> Advice:
    note = "`make NAME=1` has no effect on a Makefile that CMake wrote"
    return built_without("ggml", "program", "cuda", "CUDA", note, _OLD_COPY)


SIGNATURES = (
    binary_fault(
        "mxnet-without-cuda",
        built_without(
            "mxnet", "MXNet", "cuda", "CUDA", "or install mxnet-cuXY; without a GPU, use mx.cpu()", _OLD_COPY
        ),
        r"Please compile with CUDA enabled",
        r"Compile with USE_CUDA=1 to enable GPU",
        r"MXNetError:.*GPU is not enabled",
        r"MXNetError:[^\n]*Operator _(?:zeros|ones|copyto) is not implemented for GPU",
        r"\.cc:\d+: (?:Check failed: [^\n]*)?GPU is not enabled",
    ),
    binary_fault(
        "xgboost-without-gpu",
        built_without("xgboost", "XGBoost", "cuda", "CUDA", _OLD_COPY),
        r"XGBoost (?:version|is) not compiled? with (?:GPU|CUDA)",
    ),
    binary_fault(
        "xgboost-without-nccl",
        built_without("xgboost", "XGBoost", "nccl", "NCCL"),
        r"Compile with USE_NCCL",
        r"XGBoost (?:version|is) not compiled with NCCL",
        r"XGBoost must be compiled with NCCL",
    ),
    binary_fault(
        "lightgbm-without-gpu",
        "this LightGBM was built without its {name} learner",
        r"(?P<name>GPU|CUDA) Tree Learner was not enabled in this build",
        help="Rebuild it.",
        note=_OLD_COPY,
        flags=("-DUSE_{name}=ON",),
    ),
    binary_fault(
        "ggml-without-gpu",
        "this llama.cpp or other ggml program was built without CUDA",
        r"not compiled with GPU offload support",
        r"llama\.cpp was compiled without (?:support for )?(?:GPU|cuBLAS|CUDA)",
        r"no usable GPU found, --gpu-layers option will be ignored",
        advise=_ggml,
        unless_near=r"failed to initialize CUDA",
    ),
    binary_fault(
        "opencv-without-cuda",
        "this OpenCV was built without CUDA",
        r"library is compiled without (?:CUDA|GPU) support",
        r"-216:\s?No CUDA support(?!\) OpenCV was not built to work)",
        r"DNN module was not built with CUDA backend",
        r"module 'cv2(?:\.cv2)?(?:\.cuda)?' has no attribute '(?:cuda|GpuMat)",
        r"The called functionality is disabled for current build or platform",
        r"preferableBackend != DNN_BACKEND_(?:CUDA|OPENCV \|\| preferableTarget == DNN_TARGET_CPU)",
        r"module 'cv2\.cuda' has no attribute",
        r"module 'cv2\.dnn' has no attribute 'DNN_\w+_CUDA",
        advise=_opencv,
    ),
    binary_fault(
        "horovod-without-support",
        "this Horovod was built without the part that you use",
        r"Neither MPI nor Gloo support has been built",
        r"(?:MPI|Gloo) support has not been built",
        r"Extension horovod\.\w+ has not been built",
        help="Run `pip uninstall horovod`, then `pip install --no-cache-dir horovod` with HOROVOD_WITH_MPI=1, "
        "HOROVOD_WITH_GLOO=1 or HOROVOD_WITH_PYTORCH=1 and the like.",
        note="pip rebuilds nothing that is installed or cached, whatever the environment says",
    ),
    binary_fault(
        "built-without-option",
        "the program was built without {name}",
        r"Error: [^\n]*\b(?:re-?compile|re-?build) [^\n]{0,40}?with -D(?P<name>\w+)=(?:ON|1)\b",
        help="Rebuild it from clean with that option on, or install a package that was built with it.",
        note=_OLD_COPY,
        flags=("-D{name}=ON",),
        vague=True,
    ),
    binary_fault(
        "built-without-cuda",
        "the program was built without CUDA: it is a CPU-only build",
        r"(?:not|n't) (?:been )?(?:compiled|built) with (?:CUDA|GPU)\b",
        r"(?:CUDA|GPU) (?:code|support|backend|extension) (?:is |was )?not (?:compiled|enabled|built)\b",
        r"(?:re-?compile|re-?build|compile)\b[\w\s]{0,30}? with (?:-D)?(?:USE|WITH|ENABLE)_(?:CUDA|GPU)\b",
        r"not linked with (?:CUDA|GPU)",
        r"CUDA-enabled jaxlib is not installed",
        r"(?:compiled|built) without (?:CUDA|GPU)\b",
        r"(?:not|n't) (?:been )?(?:compiled|built) for (?:CUDA|GPU)\b",
        r"has no attribute 'StandardGpuResources'",
        r"(?:CUDA|GPU) (?:support |backend )?is (?:disabled|not (?:available|supported)) in this "
        r"(?:build|binary|version)",
        r"(?:is|was) (?:a |the )?CPU[\s-]only (?:build|version)",
        r"(?:was|is) not (?:configured|installed) with (?:CUDA|GPU)",
        r"Check failed:[^\n]*(?:CUDA|GPU) is not enabled",
        r"did\s?n[o']t compile with (?:GPU|CUDA)",
        r"requires CUDA, which is not available",
        r"(?:Error|\.cc?p?p?:\d+):[^\n]*\b(?:CUDA|GPU) (?:support )?(?:is )?not enabled",
        r"No module named '?caffe2_pybind11_state_gpu",
        r"libbitsandbytes_cpu\.so: undefined symbol",
        r"does not have GPU support",
        r"have not compiled \w+ with CUDA",
        r"was compiled with CPU_ONLY",
        help="Rebuild it with its CUDA option on, where it can find the toolkit; or install its GPU package.",
        note=_OLD_COPY,
        remedy="cuda on",
        wants=("cuda",),
        vague=True,
        unless=r"warn|skip|\binfo\b|^--|\bif\b.*(?:compiled|built)|falling back",
    ),
    binary_fault(
        "built-without-library",
        "the program was built without NCCL or cuDNN",
        r"(?:not|n't) (?:been )?(?:compiled|built) with (?P<name>NCCL|cuDNN)\b",
        r"Error: (?P<name>NCCL|cuDNN) (?:support )?is not (?:enabled|available|built)",
        r"(?:re-?compile|re-?build|compile)\b[\w\s]{0,30}? with (?:-D)?(?:USE|WITH|ENABLE)_(?P<name>NCCL|CUDNN)\b",
        r"(?:compiled|built) without (?P<name>NCCL|cuDNN)\b",
        r"No OpKernel was registered to support Op '(?P<name>Nccl|Cudnn)",
        r"(?:Exception|Error): (?P<name>NCCL|cuDNN) is not enabled",
        r"'cupy\.cuda\.(?P<name>nccl|cudnn)' has no attribute",
        advise=lambda seen: built_without(
            seen.context.project, "program", seen.value("name").lower(), seen.value("name"), _NEEDS_BOTH, _OLD_COPY
        ),
        vague=True,
        unless=r"skip|\binfo\b|^--|\bif\b",
    ),
    binary_fault(
        "built-without-part",
        "the program was built without {name} support",
        r"(?:Error|Exception|what\(\)):[^\n]*?(?:(?:not|n't) (?:been )?(?:compiled|built) with|"
        r"(?:compiled|built) without) (?!CUDA|GPU|NCCL|cuDNN|the\s)(?P<name>\w[\w+-]*) (?:support|enabled)",
        r"; compile with USE_(?P<name>HDF5|LMDB|LEVELDB)",
        r"Error: (?P<name>USE_\w+) was not enabled for build",
        r"did\s?n[o']t compile with (?!GPU|CUDA)(?P<name>\w+)",
        help="Rebuild it with its option for {name} on and the library's development "
        "files installed, or install a package that has it.",
        note=_OLD_COPY,
        vague=True,
        unless=r"warn|skip",
    ),
    warning(
        "runs-without-gpu",
        "a package goes on without its CUDA extension: that was not built, or was built for another version",
        r"^\s*GPU isn't used",
        r"Specified provider 'CUDAExecutionProvider' is not in available",
        r"bitsandbytes was compiled without GPU support",
        r"xFormers can't load C\+\+/CUDA extensions",
        r"was installed without --cuda_ext",
        r"Failed to load custom C\+\+ ops\. Running on CPU",
        r"CUDA-enabled jaxlib is not installed",
        r"did\s?n[o']t compile with GPU, will force to use CPU",
        r"Failed to create CUDAExecutionProvider",
        r"CUDA extension not installed",
        r"Failed to import from vllm\._C",
        r"xFormers was built for:",
        help="Rebuild it with its GPU option on, or install its GPU package, matching your CUDA, cuDNN and framework "
        "versions.",
        note="apex needs --cuda_ext (APEX_CUDA_EXT=1); for onnxruntime-gpu, uninstall plain onnxruntime",
    ),
)
