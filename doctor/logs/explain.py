"""From a log to its root cause."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from doctor.logs.cleaning import unwrap
from doctor.logs.context import CONTEXT_PATTERNS, Context, read_context
from doctor.logs.error_lines import ERROR_LINE_PATTERNS, likeliest_errors, quote
from doctor.logs.explanation import Explanation
from doctor.logs.feature_lines import SUMMARY_PATTERNS
from doctor.logs.findings import announce_flags, to_finding
from doctor.logs.pip_install import pip_command
from doctor.logs.ranking import Cause, rank, undecided
from doctor.logs.reader import read_blocks, refuse_oversized
from doctor.logs.scanner import Hit, Scan, scan
from doctor.logs.signature import Kind
from doctor.logs.signatures import SIGNATURES
from doctor.logs.wanted import judge_features
from doctor.model.errors import DoctorError
from doctor.model.report import Shell
from doctor.model.request import Request

_PATTERNS = (
    *(pattern for signature in SIGNATURES for pattern in signature.patterns),
    *CONTEXT_PATTERNS,
    *ERROR_LINE_PATTERNS,
    *SUMMARY_PATTERNS,
)


class Reading(NamedTuple):
    scanned: Scan
    context: Context
    errors: list[Hit]
    causes: list[Cause]

    @property
    def is_precise(self) -> bool:
        return bool(self.causes) and not self.causes[0].signature.vague


def explain(
    log: str | os.PathLike[str] | BinaryIO = "-",
    build: Request | None = None,
    shell: Shell | None = None,
    want: Sequence[str] = (),
) -> Explanation:
    """`log` is a path, - for standard input, or a binary stream. `build` is the build that the log came from."""
    name, (scanned, context, errors, causes) = _read(log)
    if build is not None:
        from doctor.logs.joining import with_profile_of

        context = with_profile_of(build, causes[0] if causes else None, context)
    failed = any(cause.signature.kind is not Kind.WARNING for cause in causes) if causes else bool(errors)
    features = judge_features(scanned, context, causes, want or (build.want if build else ()), failed)
    causes = features.causes
    passed = bool(scanned.survived_until) and not errors and not causes
    hint = None if passed or causes else undecided(scanned, context)
    is_exact = bool(causes) and not causes[0].loose
    explanation = Explanation(
        tuple(to_finding(cause, context, name) for cause in causes),
        error_lines=() if is_exact else quote(errors, scanned),
        passed=passed,
        project=context.project,
        shell=shell or ("powershell" if context.windows else "sh"),
        undecided=hint.advice if hint else None,
        match="exact" if is_exact else "loose" if causes else "none",
        features=features.table,
        turn_on=features.turn_on,
    )
    if causes and (fix := pip_command(explanation.findings[0].overrides, causes[0].advice.wants, context)):
        explanation = explanation.settled_by(fix)
    elif build is not None and not hint:
        from doctor.logs.joining import join

        explanation = join(explanation, causes, build._replace(shell=shell or build.shell), context)
    if features.not_shown and not explanation.diagnosis:
        labels = " or ".join(features.not_shown)
        note = f"The log does not show whether {labels} is on. Pass the build directory with --build to find out."
        explanation = explanation._replace(notes=(*explanation.notes, note))
    diagnosed = explanation.diagnosis.findings if explanation.diagnosis else ()
    findings = (
        one if one._replace(build_problem=None) in diagnosed else announce_flags(one, context)
        for one in explanation.findings
    )
    return explanation._replace(findings=tuple(findings))


def _read(log: str | os.PathLike[str] | BinaryIO) -> tuple[str, Reading]:
    """The name under which evidence cites the log, and what it shows."""
    if not isinstance(log, str | os.PathLike):
        return "input", _best_reading(log, "The log")
    path = os.fspath(log)
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise DoctorError("Give a log file, or pipe one in: make 2>&1 | cmake-doctor explain.")
        return "stdin", _best_reading(sys.stdin.buffer, "Standard input")
    if os.path.isdir(path):
        raise DoctorError(f"{path} is a directory, not a log; a build directory goes after --build.")
    try:
        with open(path, "rb") as stream:
            refuse_oversized(os.fstat(stream.fileno()).st_size, path)
            return os.path.basename(path), _best_reading(stream, path)
    except OSError as error:
        raise DoctorError(f"{path} cannot be read: {error.strerror or error}.") from None


def _best_reading(stream: BinaryIO, name: str) -> Reading:
    blocks = read_blocks(stream, name)
    head = list(islice(blocks, 2))
    as_given = read_causes(chain(head, blocks))
    if as_given.is_precise or len(head) > 1 or (joined := unwrap(head[0], on_suspicion=True)) == head[0]:
        return as_given
    # An excerpt is too short to show whether its lines were cut, so both readings are tried.
    unwrapped = read_causes([joined])
    return unwrapped if unwrapped.is_precise else as_given


def read_causes(blocks: Iterable[str]) -> Reading:
    scanned = scan(blocks, _PATTERNS, ERROR_LINE_PATTERNS)
    context, errors = read_context(scanned), likeliest_errors(scanned)
    return Reading(scanned, context, errors, rank(scanned, context, errors))
