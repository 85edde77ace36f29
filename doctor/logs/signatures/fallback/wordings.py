"""Known faults in any project's own words, or in an excerpt that lost the start of the message."""

_FAILS = r"(?:error|exception|fatal|failed|panicked|check failed)\b"
# CMake puts the text of a message on the lines after its heading.
_SAYS = rf"(?:{_FAILS}[^\n]{{0,160}}?|CMake Error[^\n]*\n[^\n]{{0,160}}?(?:\n\s\s[^\n]{{0,100}}?)?)"
_CANNOT = r"(?:could\s?n[o']t|can\s?n?[o']t|failed to|unable to|did\s?n[o']t)"
_PART = r"(?: (?:librar|header|toolkit|compiler|install|includ|director|path|root|home|sdk|version|file|dev)\w*){0,2}"
_DIFFERS = r"(?:mismatch|(?:does|do) not match|incompatible|not compatible|conflict|inconsistent|differs? from)"
_NEWER = r"(?:or (?:newer|higher|later|above|greater))"


def _absent(name: str) -> tuple[str, ...]:
    thing = rf"'?(?<![\w/\\.-])(?:{name})(?![\w/\\-])'?(?! (?:dev?ice|driver|capable|gpu|kernel|context|ext|op))"
    return (
        rf"(?:{_SAYS}|^\W{{0,8}}){_CANNOT} (?:find|locate|detect) (?:the |any |a |an )?(?:valid |suitable )?{thing}",
        rf"(?:{_SAYS}|^\W{{0,8}}){thing}{_PART}(?: is| was| were| are)? (?:not|cannot be|could not be) "
        r"(?:found|installed|located)",
        rf"{_SAYS}\b(?:no|missing) {thing}{_PART} (?:was )?(?:found|detected)",
        rf"CMake Error[^\n]*\n[^\n]*?{thing}{_PART} (?:is (?:required|needed|missing)|must be (?:set|installed))",
    )


def _no_file(name: str) -> str:
    return rf"(?<![\w.-])(?:{name})'?\s?: (?:No such file|file not found|not found)"


WORDINGS = {
    "cudnn-not-found": (*_absent(r"(?:lib)?cudnn(?:\.h|\.so|_\w+)?"), _no_file(r"cudnn\w*\.h")),
    "nccl-not-found": (*_absent(r"(?:lib)?nccl2?(?:\.h|\.so|_\w+)?"), _no_file(r"nccl\.h")),
    "cuda-not-found": (
        *_absent(r"cuda(?:toolkit|_home|_path|_root|_toolkit_root_dir)?|nvcc(?:\.exe)?|(?:lib)?cudart(?:\.so)?"),
        r"CUDA(?: support| toolkit)? is (?:required|needed) to (?:compile|build)",
        r"\(missing:[\w\s]*\bCUDA_(?:NVCC_EXECUTABLE|INCLUDE_DIRS|CUDART_LIBRARY)",
        r"(?:set|specify|define) (?:the )?\$?CUDA_?(?:HOME|PATH|ROOT|DIR)\b[^\n]*(?:variable|install|toolkit)",
    ),
    "texture-references-removed": (
        r"texture'? is not a template",
        r"function 'tex\w+' matches the argument list argument types are: \(<error-type>",
    ),
    "no-gpu": (
        rf"{_FAILS}[^\n]*\bno (?:usable |available )?(?:CUDA|GPU|NVIDIA)(?:.capable|.enabled)? (?:devices?|GPUs?)\b",
    ),
    "driver-too-old": (r"nvidia-container-cli: requirement error", r"(?:update|upgrade) your (?:GPU|NVIDIA) driver"),
    "library-path-wrong": (r"(?:ninja: error:|No rule to make target) '(?P<path>[^\n']*/[^\n']*\.(?:so|a|lib))'",),
    "library-not-loaded": (
        r"Library not loaded: (?:\S*/)?(?P<name>lib[\w.+-]+)",
        r"(?P<name>\blib(?!cuda\.|nvidia-ml)[\w.+-]+): cannot open shared object",
    ),
    "dependency-not-found": (
        r"asked CMake to find a package configuration file provided by '(?P<name>\w+)'",
        r"Add the installation prefix of '(?P<name>\w+)' to CMAKE_PREFIX_PATH",
    ),
    "built-without-cuda": (
        rf"{_SAYS}(?:CUDA|GPU)(?: support| backend| acceleration)? (?:is|was|has) (?:not|disabled)(?: been)? "
        r"(?:enabled|compiled|built|(?:at|during|in this) (?:compil|build))",
        r"(?:please|must|need to) (?:re-?)?(?:compile|build|install)\w*[^\n]{0,40}? with (?:CUDA|GPU) "
        r"(?:support|enabled)",
        r"\b(?:CUDA|GPU)(?: support)? (?:was|is) not (?:compiled|built|linked)\b",
        r"(?:compiled|built) (?:with (?:no (?:CUDA|GPU)|CPU.only)|(?:only )?for (?:the )?CPU only|in CPU.only mode)",
    ),
    "host-compiler-missing": (r"^\s*(?:gcc|g\+\+|cc|c\+\+): No such file or directory$",),
    "arch-not-built": (
        r"no kernel image\b",
        r"is not compatible with the current PyTorch installation",
        r"current PyTorch install supports CUDA capabilities",
        r"(?:not|n't) (?:compiled|built) (?:for|with)[^\n]{0,40}?(?:compute capability|\bsm_?\d\d)",
    ),
    "host-compiler-too-new": (
        r"(?:gcc|GNU) (?:versions? )?(?:later than [\d.]+|[\d.]+ and up) (?:are|is) not supported",
        r"No supported (?:gcc/g\+\+ )?host compiler",
        r"'-allow-unsupported-compiler' can be used to override",
    ),
    "cmake-4-refuses-project": (r"add -DCMAKE_POLICY_VERSION_MINIMUM=3\.5 to try configuring",),
    "cmake-too-old": (rf"{_FAILS}[^\n]*CMake[^\n\d]{{0,40}}(?P<needs>[234]\.\d[\d.]*)(?:\+| {_NEWER})",),
    "cmake-lacks-feature": (
        r"Unknown argument (?:-j|--parallel|--install|--preset|--fresh)\b",
        r"(?:unknown|invalid|unexpected) (?:argument|keyword)s?:? '?(?:NAMELINK_COMPONENT|FILE_SET|CONFIGURE_DEPENDS"
        r"|COMMAND_EXPAND_LISTS|COMMAND_ERROR_IS_FATAL|DOWNLOAD_EXTRACT_TIMESTAMP|IMPORTED_TARGET|HOMEPAGE_URL)",
        r"Expression did not evaluate to a known generator expression",
        r"CMake does not know the compile flags to use to enable it",
        r"Could not find cmake module file",
    ),
    "cuda-compiler-check-failed": (r"CMake Error at [^\n]*CMake(?:Determine|Test)CUDACompiler\.cmake",),
    "cudnn-api-changed": (
        r"errors? detected in the compilation of '[^\n]*cudnn_\w+_layer",
        r"\bcudnn\w*\.(?:hpp|h)[:(\d)]+\s?:? error\s?: (?!#error)",
    ),
    "visual-studio-unsupported": (r"[/\\]VC[/\\]include[/\\]\w+(?:\.h)?\(\d+\): error\s?: ",),
    "cudnn-versions-mixed": (
        rf"{_SAYS}cuDNN[^\n]{{0,60}}?version[^\n]{{0,80}}?{_DIFFERS}",
        rf"{_SAYS}{_DIFFERS}[^\n]{{0,30}}?cuDNN[^\n]{{0,20}}?version",
        r"CuDNN library (?:needs to have matching|major and minor version needs to match)",
    ),
    "toolkits-mixed": (
        rf"{_SAYS}\b(?:CUDA|nvcc)\b(?![^\n]*driver)[^\n]{{0,30}}?versions?\b[^\n]{{0,80}}?{_DIFFERS}",
        r"to non-standard locations, without also setting PATH",
    ),
    "submodule-missing": (
        rf"{_SAYS}submodules?\b[^\n]{{0,60}}?(?:missing|not (?:been )?(?:found|init|checked|down|clon)|empty)",
        rf"{_SAYS}(?:missing|uninitiali[sz]ed|init\w*|update|fetch|clone) (?:the |all |your )?(?:git )?submodule",
        r"does not contain a CMakeLists\.txt file",
        r"(?:third|3rd)[_-]?party\S* \(add_subdirectory\): add_subdirectory given source",
    ),
    "host-out-of-memory": (r"you tried to allocate (?P<bytes>\d{1,20}) bytes",),
    "dataloader-shared-memory": (r"workers are out of shared memory",),
}
IN_PASSING = (
    r"(?<!NCCL )warn|\binfo\b|^--|^[^.]*\bif\b|skip|fall(?:ing)?\s?back|optional|dso_loader|dlerror|Autotuning|ignor|"
    r"Failed to load image"
)
"""Such a line tells of something that the program got past."""
