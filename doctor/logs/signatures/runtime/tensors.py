"""Tensors whose types, devices or shapes do not fit."""

import re

from doctor.logs.signature import Advice, Seen, run_fault

_MIXED_PRECISION = "with mixed precision, use autocast, or give the model and its inputs the same precision"


def _without_device(name: str) -> str:
    return re.sub(r"cuda\.|^(?:CUDA|CPU|MPS)", "", name)


def _types(seen: Seen) -> Advice:
    first, second = seen.value("a"), seen.value("b")
    if first != second and _without_device(first) == _without_device(second):
        return _DEVICES
    types = f": {first} and {second}" if first and second else ""
    how = (
        "tf.cast(x, dtype)" if seen.near(r"\bOp\b|tensorflow") else "x.to(dtype), x.astype(dtype) or tf.cast(x, dtype)"
    )
    return Advice(
        f"an operation got tensors of different types{types}",
        f"Cast one to the other's data type, with {how}.",
        (_MIXED_PRECISION,) if seen.near(r"16|half") else (),
    )


_DEVICES = Advice(
    "an operation got tensors on different devices",
    "Move the model and every input to one device, with .to(device); call .cpu() before .numpy(). NCCL "
    "takes only GPU tensors, and a sampler's generator must be on the default device.",
)
_A, _B = r"(?P<a>\w[\w.:]*\w)", r"(?P<b>\w[\w.:]*\w)"

SIGNATURES = (
    run_fault(
        "tensor-types-differ",
        "an operation got tensors of different types",
        rf"Op has type {_A} that does not match (?:expected )?type (?:of )?{_B}",
        rf"was expected to be a {_A} tensor but is a {_B} tensor",
        rf"Tensor conversion requested dtype {_A} for Tensor with dtype {_B}",
        rf"expected (?:object of )?scalar type {_A} but (?:found|got scalar type) {_B}",
        rf"Expected object of type {_A} but found type {_B}",
        rf"Input type \((?:struct )?{_A}\) and (?:weight|bias) type \((?:struct )?{_B}\) should be the same",
        rf"must have the same dtype(?:, but got {_A} and {_B})?",
        rf"to have the same dtype, but got: {_A} != {_B}",
        rf"Found dtype {_A} but expected {_B}",
        rf"result type {_A} can't be cast to the desired output type {_B}",
        rf"expected (?:dtype|type) {_A} but got (?:dtype )?{_B}",
        rf"to have (?:one of the following )?scalar types?:? [\w,\s]+; but got {_B}",
        rf"Value passed to parameter '\w+' has DataType {_A} not in list",
        r"Error: '\w+' not implemented for '(?:Half|BFloat16|Long|Int|Short|Char|Byte|Bool|Double|Float\w*|"
        r"Complex\w+|UInt\d+)'",
        r"Expected \w+, \w+,? and \w+ to have the same dtype",
        r"requires the source and destination dtypes match",
        r"(?:data ?type|dtype)s? of [^\n]*(?:must|should) be (?:the same|consistent|equal)",
        rf"Tensor holds the wrong type, it holds {_A}, but desires to be {_B}",
        rf"Expected (?:a )?{_A} but got {_B} (?:tensor|for argument)",
        rf"Cannot convert [^\n]* to EagerTensor of dtype {_A}",
        r"bound to different types \(tensor\((?P<a>\w+)\) and tensor\((?P<b>\w+)",
        r"Unexpected input data type",
        r"type of data we are trying to retrieve",
        r"to have the same dtypes, got (?P<a>\w+), (?P<b>\w+)",
        r"only supports? fp16 and bf16",
        r"Attempting to unscale FP16 gradients",
        r"Failed to convert a NumPy array to a Tensor \(Unsupported object type",
        r"This layer requires uniform type",
        r"framework doesn't support float64",
        r"received an invalid combination of arguments[^\n]*(?:Double|Long|Half)Tensor",
        r"Expected dtype (?P<a>int64) for index",
        r"only supports boolean masks",
        r"to have (?:the )?same dtype, but",
        r"only calculate the mean of floating types",
        r"Op have types \[[^\n]*that don't all match",
        r"Tensor type mismatch, caller expects",
        r"should have (?:the )?same dtype",
        r"Expected floating point type for target",
        r"mixed dtype \(\w+\): expect",
        advise=_types,
    ),
    run_fault(
        "tensor-devices-differ",
        _DEVICES,
        r"Expected all tensors to be on the same device",
        r"Expected object of (?:backend|device type) \w+ but got",
        r"can't convert (?:cuda:\d+ device type|CUDA) tensor to numpy",
        r"must be a CUDA tensor",
        r"arguments are located on different GPUs",
        r"indices should be either on cpu or on the same device",
        r"is on CPU, but expected (?:it|them) to be on GPU",
        r"module must have its parameters and buffers on device",
        r"must be on the (?:current|same) device",
        r"Expected a 'cuda' device type for generator",
        r"should be a 1D CPU int64 tensor",
        r"cannot be accessed from Triton \(cpu tensor",
        r"No backend type associated with device type cpu",
        r"Implicit conversion to a NumPy array is not allowed",
        r"was not initialized on context",
        r"Cannot copy out of meta tensor",
        r"Tensors must be CUDA and dense",
    ),
    run_fault(
        "tensor-shapes-differ",
        "an operation got tensors whose shapes do not fit",
        r"mat1 and mat2 shapes cannot be multiplied",
        r"The size of tensor a \(\d+\) must match",
        r"Error\(s\) in loading state_dict.{0,900}?size mismatch for",
        r"Error:[^\n]*Incompatible shapes: \[",
        r"Sizes of tensors must match except",
        r"stack expects each tensor to be equal size",
        r"is invalid for input of size",
        r"Dimensions must be equal, but are",
        r"expected input\[[\d,\s]+\] to have \d+ channels",
        r"size mismatch, m1: \[",
        r"Expected input batch_size \(\d+\) to match target",
        help="Print the shapes where the traceback ends, and compare them with what the layer or checkpoint expects.",
    ),
    run_fault(
        "tensor-type-refused",
        "an operation does not take the data type of a tensor that it got; the message names {name}",
        r"(?:Type|Value|Runtime|InvalidArgument)Error[^\n]*?(?:mismatch|expected|must be|incompatible|unsupported)"
        r"[^\n]*?\b(?P<name>(?:b?float|u?int)(?:8|16|32|64)|(?:Half|Double|Long|Float|Byte)Tensor)\b",
        r"(?:unsupported dtype|not supported for|Error[^\n]*doesn't support) (?P<name>BF16|F16|F64|Float8\w*)\b",
        help="Cast the tensor to the type that it expects, with x.to(dtype), x.astype(dtype) or tf.cast(x, dtype).",
        vague=True,
        unless=r"shape|compil|\bbuil[dt]|import|symbol",
    ),
)
