"""The three ways in which projects let the user name GPU architectures. An architecture is a number: 89."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from doctor.model.report import Edit
from probes.versions import version_key

JETSONS = (32, 53, 62, 72, 87, 88, 101, 110)
"""And NVIDIA's other embedded chips."""

Lookup = Callable[[str], str]
"""The value of a setting; empty when it is not set."""


class Architectures(NamedTuple):
    real: tuple[int, ...] = ()
    ptx: tuple[int, ...] = ()
    entry: str = ""
    """The setting that decides."""
    automatic: bool = False
    """Left to autodetection."""
    detected: bool = False
    built_in: bool = False
    """The numbers come from a list in the project, which other versions and forks change."""
    invalid: str = ""
    """Why the project refuses the value."""
    suffixed: tuple[int, ...] = ()
    """Those asked for in their "a" variant."""

    @property
    def guessed(self) -> bool:
        return self.automatic and not self.detected


class ArchitectureSetting(Protocol):
    @property
    def entries(self) -> tuple[str, ...]: ...

    @property
    def has_ptx(self) -> bool: ...

    def read(self, value: Lookup, cuda: str | None) -> Architectures: ...

    def write(self, wanted: Architectures) -> list[Edit]: ...


def numbers(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(int, re.findall(r"(?<!\d)\d{2,3}(?!\d)", text.replace(".", "")))))


def dotted(architecture: int) -> str:
    return f"{architecture // 10}.{architecture % 10}"


def from_flags(flags: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The real and the PTX architectures in nvcc's -gencode and --generate-code options."""
    codes = " ".join(re.findall(r"code=\[?((?:(?:sm|compute)_\d+[af]?,?)+)", flags))
    real, ptx = (sorted({int(n) for n in re.findall(rf"{kind}_(\d{{2,3}})", codes)}) for kind in ("sm", "compute"))
    return tuple(real), tuple(ptx)


def _automatic(entry: str, detected: str, fallback: tuple[int, ...]) -> Architectures:
    # On Windows the detection's output can start with a file name, and the cache keeps only that line.
    if detected:
        return Architectures(numbers(detected), (), entry, automatic=True, detected=True)
    return Architectures(fallback, (), entry, automatic=True, built_in=True)


class ArchName(NamedTuple):
    """Caffe's scheme, which Paddle took over: CUDA_ARCH_NAME, and CUDA_ARCH_BIN when that is Manual."""

    families: Mapping[str, tuple[int, ...]]
    known: Callable[[str | None], tuple[int, ...]]
    """What All means with this CUDA, and Auto when there is no GPU."""
    default_ptx: str = ""
    has_ptx: bool = True
    entries: tuple[str, ...] = ("CUDA_ARCH_NAME", "CUDA_ARCH_BIN", "CUDA_ARCH_PTX")

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = "CUDA_ARCH_NAME"
        name = value(entry) or "Auto"
        if name == "Auto":
            return _automatic(entry, value("CUDA_gpu_detect_output"), self.known(cuda))
        if name == "All":
            return Architectures(self.known(cuda), (), entry, built_in=True)
        if name == "Manual":
            given = value("CUDA_ARCH_BIN")
            ptx = numbers(value("CUDA_ARCH_PTX") or ("" if value("CUDA_ARCH_NAME-STRINGS") else self.default_ptx))
            real = numbers(given) if given else self.known(cuda)
            return Architectures(real, ptx if self.has_ptx else (), "CUDA_ARCH_BIN" if given else entry)
        accepted = value("CUDA_ARCH_NAME-STRINGS").strip(";").split(";")
        if name in accepted or (name in self.families and accepted == [""]):
            return Architectures(self.families.get(name, ()), (), entry, built_in=True)
        if accepted == [""]:
            accepted = [*self.families, "All", "Manual", "Auto"]
        return Architectures(
            FAMILIES.get(name) or numbers(name), (), entry, invalid=f"only {', '.join(accepted)} are known"
        )

    def write(self, wanted: Architectures) -> list[Edit]:
        edits = [Edit("CUDA_ARCH_NAME", "Manual"), Edit("CUDA_ARCH_BIN", " ".join(map(str, wanted.real)))]
        # Left alone, the PTX default is older than some toolkits accept.
        ptx = Edit("CUDA_ARCH_PTX", " ".join(map(str, wanted.ptx or wanted.real[-1:])))
        return [*edits, ptx] if self.has_ptx else edits


FAMILIES: Mapping[str, tuple[int, ...]] = {
    "Kepler": (35,),
    "Maxwell": (50, 52),
    "Pascal": (60, 61),
    "Volta": (70,),
    "Turing": (75,),
    "Ampere": (80, 86),
    "Ada": (89,),
    "Hopper": (90,),
    "Blackwell": (100,),
}


class TorchList(NamedTuple):
    """TORCH_CUDA_ARCH_LIST: 8.0;9.0+PTX."""

    entries: tuple[str, ...] = ("TORCH_CUDA_ARCH_LIST",)
    has_ptx: bool = True

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = self.entries[0]
        text = value(entry)
        if text in ("", "Auto"):
            common = (50, 80, 86, 89, 90) if version_key(cuda) >= (12,) else (35, 50)
            return _automatic(entry, value("CUDA_GPU_DETECT_OUTPUT"), common)
        real: list[int] = []
        ptx: list[int] = []
        invalid = ""
        for word in re.findall(r"[^;\s]+", text):
            name = word.removesuffix("+PTX")
            found = FAMILIES.get(name) or numbers(name)
            real += found
            ptx += found if name != word or name in FAMILIES else ()
            if found and name not in FAMILIES and not re.fullmatch(r"\d+\.\d[af]?(\(\d+\.\d\))?", name):
                invalid = f"{word} is not in the form {dotted(found[0])}"
        suffixed = numbers(" ".join(re.findall(r"[\d.]+(?=a)", text)))
        return Architectures(tuple(real), tuple(ptx), entry, invalid=invalid, suffixed=suffixed)

    def write(self, wanted: Architectures) -> list[Edit]:
        words = [dotted(n) + ("+PTX" if n in wanted.ptx else "") for n in sorted({*wanted.real, *wanted.ptx})]
        return [Edit(self.entries[0], ";".join(words + [dotted(n) + "a" for n in wanted.suffixed]))]


class CMakeList(NamedTuple):
    """CMAKE_CUDA_ARCHITECTURES: 80-real;90."""

    entries: tuple[str, ...] = ("CMAKE_CUDA_ARCHITECTURES",)
    has_ptx: bool = True

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = self.entries[0]
        words = value(entry).split(";")
        if words == ["native"]:
            return Architectures(entry=entry, automatic=True)
        real = numbers(" ".join(word for word in words if not word.endswith("-virtual")))
        ptx = numbers(" ".join(word for word in words if not word.endswith("-real")))
        return Architectures(real, ptx, entry)

    def write(self, wanted: Architectures) -> list[Edit]:
        words = (f"{n}{'' if n in wanted.ptx else '-real'}" for n in sorted({*wanted.real, *wanted.ptx}))
        return [Edit(self.entries[0], ";".join(words))]
