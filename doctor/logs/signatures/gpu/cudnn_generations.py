"""Code and scripts written for another generation of cuDNN."""

import re

from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import missing_header, undeclared
from doctor.logs.signatures.gpu.cudnn import CUDNN

# Names by the release that removed them, and by the one that brought them.
_GONE_IN = {
    9: r"cudnnSetRNNDescriptor_v6|cudnnRNNForward(?:Training|Inference)\w*|cudnnRNNBackward(?:Data|Weights)(?:Ex)?"
    r"|cudnnGetRNN(?:ParamsSize|WorkspaceSize|TrainingReserveSize|LinLayer\w+)|cudnn\w*PersistentRNNPlan\w*"
    r"|CUDNN_RNN_PADDED_IO_\w+|cudnnFindRNN\w+|cudnnSetRNN(?:MatrixMathType|PaddingMode|ProjectionLayers|BiasMode)",
    8: r"CUDNN_CONVOLUTION_(?:FWD|BWD_DATA|BWD_FILTER)_(?:NO_WORKSPACE|PREFER_FASTEST|SPECIFY_WORKSPACE_LIMIT)"
    r"|cudnnConvolution(?:Fwd|BwdData|BwdFilter)Preference_t|cudnn[GS]etRNNDescriptor(?:_v5)?"
    r"|cudnnGetConvolution(?:Forward|BackwardData|BackwardFilter)Algorithm",
    5: r"cudnnAddMode_t|cudnn(?:AddTensor|ConvolutionBackward(?:Data|Filter))_v[23]|CUDNN_ADD_SAME_C",
}
_NEW_IN = {
    9: r"cudnnGetLastErrorString",
    8: (
        r"cudnn_backend\.h|cudnnBackend\w+|CUDNN_(?:BACKEND|ATTR)_\w+|cudnn\w+_v8|cudnnRNNForward|"
        r"CUDNN_FMA_MATH|CUDNN_DATA_BFLOAT16"
    ),
    7: r"cudnnSetConvolution(?:GroupCount|MathType)|cudnn\w+_v7|CUDNN_TENSOR_OP_MATH|cudnnMathType_t|cudnnCTCLoss\w*",
    4: r"cudnnActivationDescriptor_t|cudnn(?:Create|Set)ActivationDescriptor|CUDNN_PROPAGATE_NAN",
}
# Names that no project would coin for itself.
_LIBRARY_NAMES = (
    r"(?:cudnn(?:Get|Set|Create|Destroy|Find)|CUDNN_(?:ACTIVATION|BATCHNORM|CONVOLUTION|DATA|"
    r"POOLING|RNN|STATUS|TENSOR)_)"
)
_NEW = "|".join(_NEW_IN.values())


def _generation(table: dict[int, str], name: str) -> int:
    return next(major for major, names in table.items() if re.fullmatch(names, name, re.IGNORECASE))


def _removed(seen: Seen) -> Advice:
    name = seen.value("name")
    major = _generation(_GONE_IN, name)
    help_ = f"Build against cuDNN {major - 1}, or use a release of the code for cuDNN {major}. Or do without cuDNN."
    return Advice(f"the code uses {name}, which cuDNN {major} removed", help_, remedy="cudnn off", wants=CUDNN)


def _not_yet(seen: Seen) -> Advice:
    name = seen.value("name")
    major = _generation(_NEW_IN, name)
    help_ = (
        f"Build against a newer cuDNN, cuDNN {major} at least. If you have it, an older cudnn.h comes first "
        "on the include path."
    )
    return Advice(f"the cuDNN headers are too old: {name} came with cuDNN {major}", help_, remedy="cudnn", wants=CUDNN)


def _refused(seen: Seen) -> Advice:
    help_ = f"Install a newer cuDNN, {seen.value('needs')} at least, for your CUDA version, and point the build at it."
    note = "a found cuDNN stays in the cache until you name another"
    return Advice("the cuDNN that was found is too old for this project", help_, (note,), remedy="cudnn", wants=CUDNN)


def _version_unread(seen: Seen) -> Advice:
    title = "the build cannot read cuDNN's version: since cuDNN 8 it is in cudnn_version.h, not cudnn.h"
    if seen.context.project in ("caffe", "nvcaffe") or seen.near(r"ver\. \?\?\?|version >3"):
        help_ = "Caffe also calls functions that cuDNN 8 removed: build against cuDNN 7, or without cuDNN."
        return Advice(title, help_, remedy="cudnn off", wants=CUDNN, project="caffe")
    help_ = "Use a release of the project that knows cuDNN 8, or make its CMake script read cudnn_version.h."
    notes = (
        "check that all cudnn*.h were copied, not only cudnn.h",
        "then delete CMakeCache.txt: the empty version is cached",
    )
    return Advice(title, help_, notes, wants=CUDNN)


SIGNATURES = (
    build_fault(
        "cudnn-api-removed",
        "the code uses a name that this cuDNN removed",
        *undeclared("|".join(_GONE_IN.values())),
        advise=_removed,
    ),
    build_fault(
        "cudnn-api-too-new",
        "the code uses a name from a newer cuDNN",
        *undeclared(_NEW),
        *missing_header(_NEW),
        advise=_not_yet,
    ),
    build_fault(
        "cudnn-api-changed",
        "the code was written for another generation of cuDNN, whose functions took other arguments",
        r"too (?:few|many) arguments to function \S{1,8}cudnnStatus_t (?P<name>cudnn\w+)",
        r"no matching function for call to '(?P<name>cudnn\w+)",
        r"cudnn\w*\.(?:h|hpp|cpp|cc|cu)[:(\d)]+ error\s?: (?:too (?:few|many) arguments|argument of type)",
        r"cannot convert '[^\n]*' to 'cudnn\w+'[^\n]* for argument",
        r"'(?P<name>cudnn\w+)': function does not take \d+ arguments",
        r"too (?:few|many) arguments to function '(?P<name>cudnn[GS]et\w+)'",
        r"argument of type '(?:cudnn\w+|[^\n']*)' is incompatible with parameter of type 'cudnn\w+",
        r"argument of type 'cudnn\w+' is incompatible",
        help="Build against the cuDNN version of the code's time (usually an older cuDNN), or take the cudnn files of "
        "a newer release of it. Or do without cuDNN (USE_CUDNN off).",
        remedy="cudnn off",
        wants=CUDNN,
    ),
    build_fault(
        "cudnn-version-unread",
        "the build looks for cuDNN's version in cudnn.h, which cuDNN 8 left",
        r"Found cuDNN: (?:v\?|v\.\.|ver\. \?\?\?).{0,600}?CMake Error",
        r"cuDNN version >3 is required",
        r"Could NOT find CUDNN: Found unsuitable version '(?:\.\.|\?*)'",
        r"Current cuDNN version is v\.",
        r"if given arguments: 'VERSION_LESS' '[5-7]'",
        r"Cannot find line containing 'define CUDNN_MAJOR'",
        advise=_version_unread,
    ),
    build_fault(
        "cudnn-too-old",
        "the project needs a newer cuDNN",
        r"(?:requires|needs) cuDNN[\s-](?:>= )?v?(?P<needs>\d+(?:\.\d+)?) (?:and above|or above|or (?:newer|"
        r"higher|later)|to compile)",
        r"Could NOT find CUDNN: Found unsuitable version '\d[\d.]*', but required is at least '(?P<needs>[\d.]+)",
        r"cuDNN (?:version )?(?:>=\s?)?v?(?P<needs>\d+(?:\.\d+)?)(?:\+| or (?:newer|later|higher|above))? is required",
        r"(?:requires|needs) (?:at least cuDNN|cuDNN >=)\s?v?(?P<needs>\d+(?:\.\d+)?)",
        r"CuDNN v\d+ found, but need at least CuDNN v(?P<needs>\d+)",
        advise=_refused,
        unless=r"warning|^--(?! Could NOT)",
    ),
    build_fault(
        "cudnn-api-differs",
        "the cuDNN headers lack {name}: the code is probably for another generation of cuDNN",
        *undeclared(rf"{_LIBRARY_NAMES}(?!\w*(?:CHECK|CALL|ENFORCE|ASSERT))\w+"),
        help="This cuDNN is too old or too new: build against the cuDNN version that the project names. Or do without "
        "cuDNN.",
        note="in code of your own, check the spelling and the #include first",
        remedy="cudnn off",
        wants=CUDNN,
        vague=True,
    ),
)
