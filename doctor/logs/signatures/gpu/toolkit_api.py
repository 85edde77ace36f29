"""Code written for another CUDA release than the toolkit's."""

import re

from doctor.logs.signature import Advice, Seen, binary_fault, build_fault
from doctor.logs.signatures.forms import missing_header, no_member, undeclared, unresolved
from probes.versions import version_key

# Names by the release that removed them, and by the one that brought them.
_GONE_IN = {
    "13": r"cudaThread(?:Synchronize|Exit|[GS]etLimit|[GS]etCacheConfig)|cudaLaunchCooperativeKernelMultiDevice"
    r"|CUFFT_(?:INCOMPLETE_PARAMETER_LIST|PARSE_ERROR|LICENSE_ERROR)",
    "12": r"textureReference|surfaceReference|cuda(?:Bind|Unbind)(?:Texture|Surface)\w*|__cudaRegisterTexture"
    r"|CUSPARSE_(?:M[MV]_ALG_DEFAULT|(?:CSR|COO)M[MV]_ALG\d?)|cusparse[SDCZ]csr(?:sv2|sm2|gemm2)\w*|"
    r"csr(?:sv2|sm2|gemm2)Info_t",
    "11": r"cusparse[SDCZ](?:csrmm2?|csrmv|csr2csc|gtsv|csrgemm|csrgeam|hyb\w+)|cusparse(?:HybMat|SolveAnalysisInfo)_t"
    r"|cusparse[SDCZ]csrs[vm]_(?:analysis|solve)|cusparse(?:Create|Destroy)SolveAnalysisInfo",
    "8": r"CUBLAS_DATA_(?:HALF|FLOAT)|NppiGraphcutState",
}
_NEW_IN = {
    "9.0": r"__shfl\w*_sync|__syncwarp|__(?:ballot|any|all)_sync|CUBLAS_(?:TENSOR_OP|DEFAULT)_MATH"
    r"|cublas[GS]etMathMode|CUBLAS_GEMM_\w*TENSOR_OP|cudaFuncSetAttribute|cooperative_groups\.h",
    "9.2": r"__cuda(?:Push|Pop)CallConfiguration",
    "10.0": r"cudaGraph(?:Exec)?_t|cudaStream(?:Begin|End)Capture|cudaLaunchHostFunc",
    "10.1": r"cublasLt(?:Handle_t|Create|Matmul|\.h)|__cudaRegisterFatBinaryEnd",
    "11.0": r"__cvta_\w+|_?_?nv_bfloat16\d?|CUDA_R_16BF|CUBLAS_(?:COMPUTE_\w+|TF32_TENSOR_OP_MATH)|cublasComputeType_t",
    "11.1": r"nvrtcGetCUBIN\w*|cudaEventRecordWithFlags",
    "11.2": r"cuda(?:Malloc|Free)Async|cudaMemPool\w+",
    "11.3": r"cudaGetDriverEntryPoint|cudaUserObject\w+",
    "11.4": r"cublas(?:Lt)?GetStatus(?:String|Name)|cudaGraphInstantiateWithFlags",
    "11.8": r"cuda_fp8\.h|__nv_fp8\w+|CUDA_R_8F_\w+|cudaLaunchKernelEx\w*",
    "12.0": r"CUtensorMap\w*|cudaGraphExecUpdateResultInfo|cudaGetDeviceProperties_v2|__h[a-z]{2,3}2_mask",
    "12.5": r"cudaGetDriverEntryPointByVersion|cublasGemmGroupedBatchedEx",
    "12.8": r"cuda_fp4\.h|__nv_fp4\w+",
}
# Only names that no project would coin for itself; CUBLAS_CHECK and its like are the user's own macros.
_LIBRARY_NAMES = (
    r"(?:CUBLAS|CUBLASLT|CUSPARSE|CUSOLVER|CUFFT|CUPTI|NVML|CU_DEVICE|CU_MEM)_(?!\w*(?:CHECK|CALL|ENFORCE|"
    r"ASSERT|HANDLE))[a-z]+_\w+"
)


def _release(table: dict[str, str], name: str) -> str:
    return next(release for release, names in table.items() if re.fullmatch(names, name, re.IGNORECASE))


def _removed(seen: Seen) -> Advice:
    name = seen.value("name")
    major = int(_release(_GONE_IN, name))
    title = f"the code uses {name}, which CUDA {major} removed"
    notes = ("if your toolkit has it, its library (-lcusparse and so on) is not linked",)
    return Advice(
        title,
        f"Build with an older toolkit (CUDA {major - 1}), or use a release of the code for CUDA {major}.",
        notes if seen.near("undefined (?:symbol|reference)") else (),
    )


def _not_yet(seen: Seen) -> Advice | None:
    name, cuda = seen.value("name"), seen.context.cuda
    first = _release(_NEW_IN, name)
    if seen.near(r"undefined (?:reference|symbol)|unresolved"):
        help_ = (
            "Two toolkits are mixed, or the library is not linked at all. Take nvcc and its libraries (libcudart, "
            "libcublas) from the same toolkit: compare `nvcc --version` with `ldd`, and check LD_LIBRARY_PATH."
        )
        title = f"the code was compiled with a newer CUDA than its runtime library: {name} came with CUDA {first}"
        return Advice(title, help_, remedy="cuda", wants=("cuda",))
    if cuda and version_key(cuda) >= version_key(first):
        return None
    help_ = f"Build with a newer toolkit, CUDA {first} at least. If you have it, an older nvcc or header comes first."
    return Advice(f"the toolkit is too old: {name} came with CUDA {first}", help_, remedy="cuda", wants=("cuda",))


_GONE, _NEW = "|".join(_GONE_IN.values()), "|".join(_NEW_IN.values())

SIGNATURES = (
    build_fault(
        "cuda-api-removed",
        "the code uses a name that this CUDA removed",
        *undeclared(_GONE),
        *unresolved(rf"(?:{_GONE})\b"),
        advise=_removed,
    ),
    build_fault(
        "texture-references-removed",
        "the code uses texture references, which CUDA 12 removed",
        r"error\s?: texture is not a template",
        help="Build with CUDA 11, or use a release of the code that has moved to texture objects.",
    ),
    build_fault(
        "device-property-removed",
        "the code uses cudaDeviceProp::{name}, which CUDA 13 removed",
        r"cudaDeviceProp'(?: \{aka [^}]*\})? has no member (?:named )?'(?P<name>(?:memory)?clockRate|computeMode|"
        r"deviceOverlap|kernelExecTimeoutEnabled)'",
        help="Build with CUDA 12, or use a release of the code that calls cudaDeviceGetAttribute.",
    ),
    build_fault(
        "warp-function-removed",
        "the code uses {name}, which sm_70 and later have only with _sync",
        r"identifier '(?P<name>__(?:shfl(?:_down|_up|_xor)?|ballot|any|all))' is undefined",
        r"Instruction '(?P<name>shfl|vote)' without '\.sync' is not supported",
        help="Port it (__shfl_down_sync and so on, with a mask first), or build for older architectures only.",
    ),
    build_fault(
        "half-operators-clash",
        "the code and this toolkit disagree about the operators of __half: CUDA 9 and 12.2 added some, and torch turns "
        "them off",
        r"more than one operator '[^\n]*' matches these operands[^\n]*\s+[^\n]*__half",
        r"ambiguous overload for 'operator[^\n]*'__half'",
        r"cuda4dnn[^\n]*error C2666",
        r"no suitable conversion function from '(?:const )?__(?:half|nv_bfloat16)' to",
        r"no operator '[^\n]*' matches these operands\s+operand types are: (?:const )?_?_?half",
        r"THC\w*\.cuh?\(\d+\): error: more than one operator",
        help="Use a newer release of the code, or cast the operands (static_cast). Where they are ambiguous, "
        "-D__CUDA_NO_HALF_OPERATORS__ hides the toolkit's; where they are missing, pass -U__CUDA_NO_HALF_OPERATORS__ "
        "-U__CUDA_NO_HALF_CONVERSIONS__, and build for sm_53 or later.",
    ),
    build_fault(
        "atomic-add-twice",
        "the code defines its own atomicAdd, and CUDA 8 and later have one for sm_60 and up",
        r"function 'atomicAdd\([^\n]*has already been defined",
        r"Atomics\.cuh\(\d+\): error: cannot overload functions",
        help="Guard the project's copy with `#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600`, or use a newer "
        "release of it.",
    ),
    binary_fault(
        "cuda-api-too-new",
        "the code uses a name from a newer CUDA",
        *undeclared(_NEW),
        *missing_header(_NEW),
        *unresolved(rf"(?:{_NEW})\b"),
        advise=_not_yet,
        # Every runtime has these, so none is linked.
        unless_near=r"(?:reference to|symbol) .?(?:cuda(?:Malloc|Free|Memcpy|LaunchKernel)|__cudaRegisterFunction)\b",
        unless=r"(?-i:symbol: cuT|to .cuT)",
    ),
    build_fault(
        "cuda-api-differs",
        "this toolkit's headers lack {name}, or declare it otherwise: the code is probably for another CUDA release",
        *undeclared(_LIBRARY_NAMES),
        r"(?:class|struct) '?cuda\w+'?(?: \{aka [^}]*\})? has no member (?:named )?'(?P<name>\w+)'",
        r"too (?:few|many) arguments to function '(?:cudaError_t|CUresult|cu\w+Status_t) (?P<name>cu(?!dnn)\w+)",
        *no_member(r"(?:thrust|cub|cuda|nvcuda|cooperative_groups)(?:::[\w:]+)?"),
        r"cuda[\w./\\-]*[/\\]include[/\\](?P<name>cuda\w*\.h(?:pp)?)[:(\d)]+ error\s?: (?!#error)",
        r"too (?:few|many) arguments in function call[^\n]*\s+[^\n]*?\b(?P<name>cu(?:da|blas|sparse|Ctx|Graph|"
        r"Mem)\w+)\(",
        *undeclared(r"cuda(?:Dev[A-Z]\w+|Graph[A-Z]\w+|Stream(?:Attr|Capture)\w+|Error(?!Check|Handl)\w{8,})"),
        r"cannot convert '[^\n]*' to '(?P<name>(?:cuda|CU|cublas|cusparse)[A-Z]\w+)",
        r"cannot convert 'int\*' to 'size_t\*'[^\n]*\s+[^\n]*?(?P<name>npp\w+)",
        *undeclared(
            r"cu(?:blas|sparse|solver|fft|pti)(?:Lt)?(?:[GS]et|Create|Destroy|[SDCZH]ge)\w+|npp[is][A-Z]\w+_\w+"
        ),
        r"no suitable constructor exists to convert from '[^\n]*' to '(?P<name>cuda[A-Z]\w+)'",
        help="The toolkit is too old for a name that was added later, or has removed it or changed its signature. "
        "Build with the older or newer toolkit that the project names, or use a release of the code for yours.",
        note="headers of two copies (CUB, Thrust, a second toolkit) that are mixed do the same; in code of your own, "
        "check the spelling and the #include first",
        unless=r"asm operand",
        vague=True,
    ),
)
