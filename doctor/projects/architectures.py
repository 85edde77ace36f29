"""The ways in which projects let the user name GPU architectures. An architecture is a number: 89."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Protocol

from doctor.model.report import Edit
from probes.versions import version_key

JETSONS = (32, 53, 62, 72, 87, 88, 101, 110)
"""And NVIDIA's other embedded chips."""

_THOR = {101, 110}
"""One chip, which CUDA 13 renumbered."""

Lookup = Callable[[str], str]
"""The value of a setting; empty when it is not set."""


class Code(NamedTuple):
    """Machine code or PTX for one architecture."""

    number: int
    suffix: str = ""
    """"a" for this architecture alone, "f" for its family."""
    ptx: bool = False

    @property
    def name(self) -> str:
        return f"{self.number}{self.suffix}"

    def runs_on(self, gpu: int) -> bool:
        """For PTX, given a driver that can compile it."""
        if self.ptx and not self.suffix:
            return self.number <= gpu
        if self.suffix == "a" or self.number in JETSONS or gpu in JETSONS:
            return self.number == gpu or {self.number, gpu} == _THOR
        return self.number // 10 == gpu // 10 and self.number <= gpu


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
    variants: tuple[Code, ...] = ()
    """Those with a suffix, which are in neither `real` nor `ptx`."""

    @property
    def codes(self) -> list[Code]:
        return sorted({*map(Code, self.real), *(Code(number, ptx=True) for number in self.ptx), *self.variants})

    def with_codes(self, codes: Iterable[Code]) -> "Architectures":
        ordered = sorted(set(codes))
        real, ptx = (tuple(c.number for c in ordered if not c.suffix and c.ptx == kind) for kind in (False, True))
        return self._replace(real=real, ptx=ptx, variants=tuple(code for code in ordered if code.suffix))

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


def codes_in(text: str) -> list[Code]:
    """However they are written: 86, 8.6, sm_86, 9.0a."""
    found = re.findall(r"(?<![\d.])(\d{1,2})\.?(\d)([af](?![a-z]))?(?!\.?\d)", text)
    return [Code(int(major + minor), suffix) for major, minor, suffix in found]


def numbers(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(code.number for code in codes_in(text)))


def dotted(architecture: int) -> str:
    return f"{architecture // 10}.{architecture % 10}"


def _kinds(wanted: Architectures) -> dict[Code, set[bool]]:
    """Each architecture once, with whether it is wanted as machine code (False), PTX (True) or both."""
    kinds: dict[Code, set[bool]] = {}
    for code in wanted.codes:
        kinds.setdefault(code._replace(ptx=False), set()).add(code.ptx)
    return kinds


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
        real = wanted.real or wanted.ptx
        edits = [Edit("CUDA_ARCH_NAME", "Manual"), Edit("CUDA_ARCH_BIN", " ".join(map(str, real)))]
        # Left alone, the PTX default is older than some toolkits accept.
        ptx = Edit("CUDA_ARCH_PTX", " ".join(map(str, wanted.ptx or real[-1:])))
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
    "Blackwell": (100, 120),
    "Rubin": (107,),
    "Kepler+Tesla": (37,),
    "Maxwell+Tegra": (53,),
    "Volta+Tegra": (72,),
    "Ampere+Tegra": (87,),
    "Blackwell+Tegra": (110,),
}


class TorchList(NamedTuple):
    """TORCH_CUDA_ARCH_LIST: 8.0;9.0+PTX."""

    entries: tuple[str, ...] = ("TORCH_CUDA_ARCH_LIST",)
    has_ptx: bool = True

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = self.entries[0]
        text = value(entry)
        if text in ("", "Auto", "auto", "native", "all", "all-major"):
            common = (50, 80, 86, 89, 90) if version_key(cuda) >= (12,) else (35, 50)
            automatic = _automatic(entry, value("CUDA_GPU_DETECT_OUTPUT"), common)
            return automatic._replace(invalid=f"it has no {text}" if text.islower() else "")
        codes: list[Code] = []
        invalid = ""
        for word in re.findall(r"[^;\s]+", text):
            for item in word.split(","):
                name = item.removesuffix("+PTX")
                found = [*map(Code, FAMILIES.get(name.title(), ()))] or codes_in(name)
                codes += found + [code._replace(ptx=True) for code in found if name != item]
            name = word.removesuffix("+PTX")
            if (
                (found or "," in word)
                and name not in FAMILIES
                and not re.fullmatch(r"\d+\.\d[af]?(\(\d+\.\d\))?", name)
            ):
                invalid = (
                    "it takes semicolons, not commas"
                    if "," in word
                    else f"{word} is not in the form {dotted(found[0].number)}"
                )
        return Architectures(entry=entry, invalid=invalid).with_codes(codes)

    def write(self, wanted: Architectures) -> list[Edit]:
        words = (dotted(one.number) + one.suffix + "+PTX" * (True in kinds) for one, kinds in _kinds(wanted).items())
        return [Edit(self.entries[0], ";".join(words))]


class CMakeList(NamedTuple):
    """CMAKE_CUDA_ARCHITECTURES: 80-real;90."""

    entries: tuple[str, ...] = ("CMAKE_CUDA_ARCHITECTURES",)
    has_ptx: bool = True

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = self.entries[0]
        text = value(entry)
        if text == "native":
            return Architectures(entry=entry, automatic=True)
        codes = [
            code._replace(ptx=ptx)
            for word in re.split(r"[;,\s]+", text)
            for code in [*map(Code, FAMILIES.get(word.capitalize(), ()))] or codes_in(word)
            for ptx in (False, True)
            if not word.endswith("-real" if ptx else "-virtual")
        ]
        odd = [word for word in text.split(";") if not re.fullmatch(r"(?:\d+[af]?(?:-real|-virtual)?)?", word)]
        invalid = f"{odd[0]} is not in the form 75;86" if odd and codes else ""
        return Architectures(entry=entry, invalid=invalid).with_codes(codes)

    def write(self, wanted: Architectures) -> list[Edit]:
        words = (
            one.name + ("" if len(kinds) == 2 else "-virtual" if True in kinds else "-real")
            for one, kinds in _kinds(wanted).items()
        )
        return [Edit(self.entries[0], ";".join(words))]


class OwnList(NamedTuple):
    """A list in an entry of the project's own, which is written in the spelling that it has."""

    entries: tuple[str, ...]
    sample: str
    """Its value or its default."""
    single: bool = False
    """The project takes one architecture, not a list."""
    has_ptx: bool = False

    def read(self, value: Lookup, cuda: str | None) -> Architectures:
        entry = self.entries[0]
        return Architectures(entry=entry).with_codes(codes_in(value(entry) or self.sample))

    def write(self, wanted: Architectures) -> list[Edit]:
        if self.single:
            wanted = wanted.with_codes(wanted.codes[:1])
        if "-real" in self.sample or "-virtual" in self.sample:
            return CMakeList(self.entries).write(wanted)
        prefix = re.split(r"\d", self.sample)[0]
        words = (
            prefix
            + (dotted(one.number) + one.suffix if "." in self.sample else one.name)
            + "+PTX" * (True in kinds and "+PTX" in self.sample)
            for one, kinds in _kinds(wanted).items()
        )
        return [Edit(self.entries[0], next((mark for mark in ";, " if mark in self.sample), ";").join(words))]
