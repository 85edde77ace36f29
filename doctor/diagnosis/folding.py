"""From problems to findings: root causes first, with what follows from them folded underneath."""

from collections.abc import Sequence

from doctor.fix.command import arguments
from doctor.model import ids
from doctor.model.report import Choice, Detail, Finding
from doctor.projects.profile import Profile
from doctor.rules.problem import Problem

_ORDER = ("error", "warning", "note")


def _root_for(problem: Problem, roots: Sequence[Problem], profile: Profile) -> int | None:
    def family(one: Problem) -> frozenset[str]:
        return profile.with_parents({one.feature} if one.feature else set())

    def closeness(root: Problem) -> int:
        if root.id == ids.NOT_CONFIGURED:
            return 4
        if problem.feature and root.feature == problem.feature:
            return 3
        if problem.feature in family(root) or root.feature in family(problem) or problem.feature is None:
            return 2
        return int(root.id.explains_all)

    best = max(range(len(roots)), key=lambda index: closeness(roots[index]), default=None)
    return best if best is not None and closeness(roots[best]) else None


def _as_note(problem: Problem, root: Problem) -> str:
    """Under another error stands only what bears on it. What the fix does besides is said beside the fix."""
    if any(isinstance(note, Choice) for note in problem.notes):
        return Detail(problem.title)
    is_related = problem.feature is not None and root.feature is not None
    return (
        problem.title if is_related or root.id.explains_all else Choice(f"The fix also sees to this: {problem.title}.")
    )


def fold(errors: Sequence[Problem], profile: Profile) -> list[Problem]:
    """What blocks the command is never folded away."""
    roots = [problem for problem in errors if not problem.folded or problem.blocked]
    for problem in errors:
        if not problem.folded or problem.blocked:
            continue
        open_roots = [root for root in roots if not root.blocked or root.id.explains_all] or roots
        index = _root_for(problem, open_roots, profile)
        if index is None:
            roots.append(problem)
            continue
        root = open_roots[index]
        notes = tuple(dict.fromkeys((*root.notes, _as_note(problem, root), *problem.notes)))
        exports = {**root.exports, **problem.exports}
        roots[roots.index(root)] = root._replace(notes=notes, edits=root.edits + problem.edits, exports=exports)
    return roots


def _finding(problem: Problem, verb: str) -> Finding:
    overrides, lead_in = arguments(problem.edits), problem.lead_in
    if lead_in is None and not problem.help:
        lead_in = "once the rest is put right, "
    if problem.exports:
        changes = (f"unset {name}" if to is None else f"set {name} to {to}" for name, to in problem.exports.items())
        verb = f"{', '.join(changes)} in your shell, and {verb}"
    help_text = problem.help + (lead_in + verb if overrides and lead_in is not None else "")
    finding = Finding(problem.id, problem.severity, problem.title, problem.because, help_text, problem.notes, overrides)
    return finding._replace(asks_cmake=problem.asks_cmake)


def findings(problems: Sequence[Problem], profile: Profile, has_command: bool, verb: str) -> tuple[Finding, ...]:
    errors = fold([problem for problem in problems if problem.severity == "error"], profile)
    every_edit = tuple(edit for error in errors for edit in error.edits)
    # The arguments stand once: in the command, or else after the last thing that has to be installed first.
    carrier = next((error for error in reversed(errors) if error.blocked and error.edits), None)
    if has_command or carrier:
        exports = {name: value for error in errors for name, value in error.exports.items()}
        errors = [error._replace(edits=every_edit if error is carrier else (), exports=exports) for error in errors]
    others = [problem for problem in problems if problem.severity != "error"]
    ordered = sorted((*errors, *others), key=lambda problem: _ORDER.index(problem.severity))
    return tuple(_finding(problem, verb) for problem in ordered)
