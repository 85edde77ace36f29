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
        rf"expected (?:object of )?scalar type {_A} but (?:found|got scalar type) {_B}",
        rf"Input type \((?:struct )?{_A}\) and (?:weight|bias) type \((?:struct )?{_B}\) should be the same",
        rf"must have the same dtype(?:, but got {_A} and {_B})?",
        rf"to have the same dtype, but got: {_A} != {_B}",
        rf"Found dtype {_A} but expected {_B}",
        rf"result type {_A} can't be cast to the desired output type {_B}",
        r"Error: '\w+' not implemented for '(?:Half|BFloat16|Long|Int|Short|Char|Byte|Bool|Double|Float\w*|"
        r"Complex\w+|UInt\d+)'",
        r"Expected \w+, \w+,? and \w+ to have the same dtype",
        r"requires the source and destination dtypes match",
        r"Attempting to unscale FP16 gradients",
        r"framework doesn't support float64",
        r"Expected dtype (?P<a>int64) for index",
        r"only supports boolean masks",
        r"to have (?:the )?same dtype, but",
        r"Tensor type mismatch, caller expects",
        r"Expected floating point type for target",
        r"mixed dtype \(\w+\): expect",
        advise=_types,
    ),
    run_fault(
        "tensor-devices-differ",
        _DEVICES,
        r"Expected all tensors to be on the same device",
        r"can't convert (?:cuda:\d+ device type|CUDA) tensor to numpy",
        r"must be a CUDA tensor",
        r"module must have its parameters and buffers on device",
        r"must be on the (?:current|same) device",
        r"should be a 1D CPU int64 tensor",
        r"Cannot copy out of meta tensor",
        r"Tensors must be CUDA and dense",
    ),
    run_fault(
        "tensor-shapes-differ",
        "an operation got tensors whose shapes do not fit",
        r"mat1 and mat2 shapes cannot be multiplied",
        r"The size of tensor a \(\d+\) must match",
        r"Sizes of tensors must match except",
        r"stack expects each tensor to be equal size",
        r"is invalid for input of size",
        help="Print the shapes where the traceback ends, and compare them with what the layer or checkpoint expects.",
    ),
    run_fault(
        "tensor-type-refused",
        "an operation does not take the data type of a tensor that it got; the message names {name}",
        r"(?:Type|Value|Runtime|InvalidArgument)Error[^\n]*?(?:mismatch|expected|must be|incompatible|unsupported)"
        r"[^\n]*?\b(?P<name>(?:b?float|u?int)(?:8|16|32|64)|(?:Half|Double|Long|Float|Byte)Tensor)\b",
        help="Cast the tensor to the type that it expects, with x.to(dtype), x.astype(dtype) or tf.cast(x, dtype).",
        vague=True,
        unless=r"shape|compil|\bbuil[dt]|import|symbol",
    ),
)
