"""From problems to findings: root causes first, with what follows from them folded underneath."""

from collections.abc import Sequence

from doctor.fix.command import arguments
from doctor.model.report import Finding
from doctor.projects.profile import Profile
from doctor.rules.problem import THEN_CONFIGURE, Problem

_ORDER = ("error", "warning", "note")
_ROOTS_OF_EVERYTHING = ("not-configured", "cmake-too-new", "cmake-too-old", "configure-failed")


def _root_for(problem: Problem, roots: Sequence[Problem], profile: Profile) -> int | None:
    def family(one: Problem) -> frozenset[str]:
        return profile.with_parents({one.feature} if one.feature else set())

    def closeness(root: Problem) -> int:
        if root.id == "not-configured":
            return 4
        if problem.feature and root.feature == problem.feature:
            return 3
        if problem.feature in family(root) or root.feature in family(problem) or problem.feature is None:
            return 2
        return int(root.id in _ROOTS_OF_EVERYTHING)

    best = max(range(len(roots)), key=lambda index: closeness(roots[index]), default=None)
    return best if best is not None and closeness(roots[best]) else None


def fold(errors: Sequence[Problem], profile: Profile) -> list[Problem]:
    """What blocks the command is never folded away."""
    roots = [problem for problem in errors if not problem.folded or problem.blocked]
    for problem in errors:
        if not problem.folded or problem.blocked:
            continue
        open_roots = [root for root in roots if not root.blocked or root.id in _ROOTS_OF_EVERYTHING] or roots
        index = _root_for(problem, open_roots, profile)
        if index is None:
            roots.append(problem)
            continue
        root = open_roots[index]
        notes = tuple(dict.fromkeys((*root.notes, problem.title, *problem.notes)))
        roots[roots.index(root)] = root._replace(notes=notes, edits=root.edits + problem.edits)
    return roots


def _finding(problem: Problem) -> Finding:
    overrides = arguments(problem.edits)
    help_text = problem.help or ("once the rest is put right, configure with" if overrides else "")
    return Finding(problem.id, problem.severity, problem.title, problem.because, help_text, problem.notes, overrides)


def findings(problems: Sequence[Problem], profile: Profile, has_command: bool) -> tuple[Finding, ...]:
    errors = fold([problem for problem in problems if problem.severity == "error"], profile)
    every_edit = tuple(edit for error in errors for edit in error.edits)
    # The arguments stand once: in the command, or else after the last thing that has to be installed first.
    carrier = next((error for error in reversed(errors) if error.blocked and error.edits), None)
    if has_command or carrier:
        errors = [error._replace(edits=every_edit if error is carrier else ()) for error in errors]
        errors = [e if e.edits else e._replace(help=e.help.removesuffix(THEN_CONFIGURE)) for e in errors]
    others = [problem for problem in problems if problem.severity != "error"]
    return tuple(map(_finding, sorted((*errors, *others), key=lambda problem: _ORDER.index(problem.severity))))
