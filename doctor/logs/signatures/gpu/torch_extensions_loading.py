"""Compiled extensions that do not load into the installed PyTorch, or lack their CUDA code."""

import re

from doctor.logs.signature import Advice, Seen, binary_fault
from doctor.logs.signatures.forms import OPTIONAL_LOAD, unloadable

_REBUILD = (
    "`pip install --no-build-isolation --no-cache-dir --force-reinstall --no-deps` with --no-binary for its name, or "
    "from its sources after removing build/"
)


def _symbol(seen: Seen) -> Advice:
    notes = ["`torch.compiled_with_cxx11_abi()` gives the value that _GLIBCXX_USE_CXX11_ABI must have"]
    if re.search(r"cxx11|Ss(?![a-z])|std::string", seen.value("name")):
        notes.insert(0, "the symbol has a std::string in it, which points to the ABI")
    if seen.value("name").startswith("THP"):
        notes.insert(0, "first try `import torch` before the extension: this symbol is in torch's Python library")
    notes.append("if the file is torch's own, two copies of torch are mixed: uninstall both, and check LD_LIBRARY_PATH")
    title = "this was built against a different PyTorch version or C++ ABI than the one it is linked with"
    return Advice(title, f"Rebuild it against the installed torch: {_REBUILD}.", tuple(notes))


SIGNATURES = (
    binary_fault(
        "torch-abi-differs",
        "an extension was built against another PyTorch version or C++ ABI",
        r"undefined symbol: (?P<name>_Z(?:T[ISV])?NK?(?:2at|3c10|5torch|6caffe2|4c10d)\w+|THP\w+)",
        r"undefined reference to '(?P<name>(?:at|c10|torch)::[^\n]*(?:cxx11|std::string)[^\n]*)",
        r"symbol not found(?: in flat namespace|:) '?_(?P<name>_ZNK?(?:2at|3c10|5torch)\w+)",
        advise=_symbol,
        unless=OPTIONAL_LOAD,
    ),
    binary_fault(
        "torch-companion-differs",
        "{name} was built against a different PyTorch or CUDA version",
        r"Detected that PyTorch and (?P<name>\w+) were compiled with different CUDA",
        r"operator (?P<name>torchvision)::nms does not exist",
        r"Couldn't load custom C\+\+ ops.{0,120}?PyTorch and (?P<name>torchvision)",
        r"(?P<name>MMCV)==\S+ is used but incompatible",
        r"No such operator (?P<name>torchvision|torchaudio|xformers|torch_\w+)::",
        r"partially initialized module '(?P<name>torchvision)' has no attribute 'extension'",
        r"version mismatch! (?P<name>DeepSpeed) ops were compiled",
        r"'_OpNamespace' '(?P<name>torchvision|torchaudio|xformers|torch_\w+)' object has no attribute",
        r"Cannot find (?P<name>DGL) C\+\+ \w+ library",
        r"PyTorch has CUDA version [\d.]+ whereas (?P<name>\w+) has",
        r"(?P<name>Horovod)VersionMismatchError",
        help="Reinstall torch and {name} together, in matching versions and from the same index.",
    ),
    binary_fault(
        "extension-without-cuda",
        "the extension was built without CUDA: its setup.py saw no GPU or no toolkit",
        r"Error: (?:\w+ is )?not compiled with (?:GPU|CUDA) support",
        r"implementation for device cuda:\d+ not found",
        r"Could not run 'torchvision::\w+' with arguments from the 'CUDA' backend",
        r"RuntimeError: [\w\s]{0,60}not compiled with GPU",
        r"xFormers wasn't buil[dt] with CUDA",
        r"Error: Cuda is not availabel",
        r"NameError: name '_C' is not defined",
        help=f"Export CUDA_HOME, FORCE_CUDA=1 and TORCH_CUDA_ARCH_LIST, and rebuild it: {_REBUILD}.",
    ),
    binary_fault(
        "torch-library-not-loaded",
        "the loader cannot find torch's {name}",
        *unloadable(r"c10\w*|torch\w*"),
        help="Import torch before the extension; for a C++ or Rust program, add torch's lib directory to "
        "LD_LIBRARY_PATH or the rpath. If torch lacks that file, it is CPU-only or another version than the "
        f"extension's: {_REBUILD}.",
        unless=OPTIONAL_LOAD,
    ),
    binary_fault(
        "extension-not-built",
        "the compiled extension {name} is not there: it was not built, failed to build or load, or is for another "
        "Python or CUDA",
        r"No module named '(?P<name>amp_C|fused_\w+_cuda|flash_attn_(?:\d_)?cuda|mmcv\._ext|\w+\._C|[\w.]+_cuda|"
        r"(?:caffe\.)?_caffe|MultiScaleDeformableAttention)'",
        r"'_OpNamespace' '(?P<name>\w*_C)' object has no attribute",
        r"cannot import name '(?P<name>_C|_ext|\w+_cuda)' from",
        r"No module named '?(?P<name>_caffe|_?swigfaiss|[\w.]*(?:cython_\w+|[cg]pu_nms|\._ext))\b",
        r"No module named '(?P<name>\w+\._c_\w+|[\w.]+_(?:ext|kernels?|ops_cpp)|\w+\._?lib\w+)'",
        r"Failed to load (?P<name>PyTorch C) extensions",
        r"torch_extensions/\S*?(?P<name>\w+\.so): cannot open shared object",
        r"object has no attribute '(?P<name>ds_opt_adam)'",
        r"name '(?P<name>libpaddle|\w+_cuda\w*)' is not defined",
        r"Configured \w+ binary not found at \S*?(?P<name>libbitsandbytes\w*)",
        r"Could not find the (?P<name>bitsandbytes) CUDA binary",
        r"(?P<name>apex\.[\w.]+) requires cuda extensions",
        r"-packages[/\\](?P<name>torch_\w+)[/\\]__init__.{0,400}?'NoneType' object has no attribute 'origin'",
        help="Build and install the package with its CUDA extensions, with this Python and with CUDA_HOME set, and "
        "read that build's first error; or install a prebuilt wheel. Run from outside its source directory, which "
        "shadows the installed copy.",
        note="an extension that is compiled on first use (JIT) keeps a failed build in ~/.cache/torch_extensions: "
        "delete that; apex needs --cuda_ext",
        vague=True,
        unless=r"warn",
    ),
)
