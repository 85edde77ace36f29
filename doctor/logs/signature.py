"""What a signature is: the messages of one kind of fault, and what to say about them."""

import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import partial
from typing import NamedTuple

from doctor.logs.context import Context
from doctor.logs.scanner import Hit

FIELD = re.compile(r"\{(\w+)\}")
RELEASED_CODE = (
    r"third[_-]?party|3rdparty|_deps[/\\]|\bcsrc[/\\]|-packages[/\\]|-(?:master|main)[/\\]|\bexternal/|luarocks|"
    r"bazel|vcpkg|/usr/lib/gcc/|paddle_inference|error: command '[^\n]*' failed with|/usr/[\w/.-]*lib\w+\.a\(|"
    r"\b(?:darknet|kaldi|tvm|onnx[\w-]*|dlib|faiss|horovod|opensplat|deepstream|tensorrt\w*|cutlass|pybind11|ncnn|"
    r"mnn|colmap|open3d|torchvision|cutorch|mmcv|apex|kokkos|lightgbm|oneflow|fastdeploy|tensorflow|openpose|"
    r"warp-?ctc|lammps|gromacs|marian|cudf|theano|deepspeed|flash.attention|vllm)[/\\]"
)


class Kind(Enum):
    BUILD = "stops a build"
    BINARY = "shows at run time, but lies in how the program was built or installed"
    RUNTIME = "is not the build"
    WARNING = "lets a build or a run go on without something"


class Advice(NamedTuple):
    title: str
    help: str
    notes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """CMake arguments that hold for any project."""
    remedy: str | None = None
    """A key of `remedies.py`, for arguments that each project spells in its own way."""
    values: Mapping[str, str] = {}
    """What fills the remedy's placeholders, by their names in lower case."""
    wants: tuple[str, ...] = ()
    """The features that the message shows to be wanted. Given a build, it is diagnosed for them."""
    project: str | None = None
    """The project that prints this message, where only one does."""


class Seen(NamedTuple):
    """The matches of one signature, first in the log first."""

    hits: list[Hit]
    context: Context

    def value(self, name: str) -> str:
        return next(iter(self.values(name)), "")

    def values(self, name: str) -> list[str]:
        return list(dict.fromkeys(" ".join(hit.values[name].split()) for hit in self.hits if name in hit.values))

    @property
    def in_foreign_code(self) -> bool:
        """The log shows a known project, a package, or code that a project bundles."""
        return self.context.project != "other" or bool(self.context.pip or self.near(RELEASED_CODE))

    def near(self, expression: str) -> str:
        """The text around the first match that fits `expression` (its first group, if it has one), or nothing."""
        match = re.search(expression, self.hits[0].nearby, re.IGNORECASE)
        return (match[match.lastindex or 0]) if match else ""


class Signature(NamedTuple):
    """The one declaration of a finding id. `_declare` makes it, and explains the fields."""

    id: str
    kind: Kind
    patterns: tuple[str, ...]
    advice: Advice
    advise: Callable[[Seen], Advice | None] | None
    vague: bool
    unless: str
    foreign_only: bool
    only_near: str
    unless_near: str
    last_words: bool
    summary: bool

    def advice_for(self, seen: Seen) -> Advice | None:
        if self.foreign_only and not seen.in_foreign_code:
            return None
        if self.only_near and not seen.near(self.only_near):
            return None
        if self.unless_near and seen.near(self.unless_near):
            return None
        if self.advise:
            return self.advise(seen)

        def fill(text: str) -> str:
            return FIELD.sub(lambda field: seen.value(field[1]), text)

        title, help_, notes, flags = self.advice[:4]
        return self.advice._replace(
            title=fill(title), help=fill(help_), notes=tuple(map(fill, notes)), flags=tuple(map(fill, flags))
        )


def _declare(
    kind: Kind,
    id: str,
    meaning: str | Advice,
    *patterns: str,
    help: str = "",
    note: str | tuple[str, ...] = (),
    flags: tuple[str, ...] = (),
    remedy: str | None = None,
    wants: tuple[str, ...] = (),
    project: str | None = None,
    advise: Callable[[Seen], Advice | None] | None = None,
    vague: bool = False,
    unless: str = "",
    foreign_only: bool = False,
    only_near: str = "",
    unless_near: str = "",
    last_words: bool = False,
    summary: bool = False,
) -> Signature:
    """Declares a finding. Any one of `patterns` is enough; `patterns.py` has their conventions.

    `meaning` is the finding's line in the manual. It is also the title of its `Advice`, whose other fields are `help`
    to `project`; or it is a whole `Advice` that several signatures share. These texts may name a group as `{name}`.

    advise: words the advice instead, where it depends on what was seen. It returns None when that clears the log.
    vague: many faults end in this message, so any other signature in the log is the better answer.
    unless: a line that also matches this is harmless.
    foreign_only: in the user's own code, this message is as likely a typo of theirs.
    only_near: programs print this message too, so it counts only with this in the text around it.
    unless_near: with this in the text around it, the message means something else.
    last_words: healthy runs say such things too, so it counts only beside an error, or at the end of the log.
    summary: it only sums up an error, so it counts only in a log that has lost the error itself.
    """
    if isinstance(meaning, str):
        notes = (note,) if isinstance(note, str) else note
        meaning = Advice(meaning, help, notes, flags, remedy, wants=wants, project=project)
    return Signature(
        id, kind, patterns, meaning, advise, vague, unless, foreign_only, only_near, unless_near, last_words, summary
    )


build_fault = partial(_declare, Kind.BUILD)
binary_fault = partial(_declare, Kind.BINARY)
run_fault = partial(_declare, Kind.RUNTIME)
warning = partial(_declare, Kind.WARNING)
