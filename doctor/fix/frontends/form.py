"""A cmake command and its findings, in the form that the user's way of building keeps."""

from collections.abc import Iterable

from doctor.cmake.driven import driven_by_pip
from doctor.facts.case import Case
from doctor.model.report import Finding, Fix


def in_frontend_form(case: Case, fix: Fix) -> Fix:
    """`fix` is a cmake command with its edits."""
    if case.env.get("MODULEPATH"):
        from doctor.fix.frontends.modules import with_module_note

        fix = with_module_note(case, fix)
    if driven_by_pip(case.build):
        from doctor.fix.frontends.pip import pip_form

        return pip_form(case, fix)
    # The other forms know only the edits, and a restart has more to say.
    is_whole = not case.build.restarts
    if is_whole and case.profile.imports_exported and not case.profile.setup_py_reads and not case.build.configured:
        from doctor.fix.frontends.pip import with_first_pip_run

        fix = with_first_pip_run(case, fix)
    if is_whole and case.profile.setup_py_reads:
        from doctor.fix.frontends.setup_py import with_setup_py_form

        fix = with_setup_py_form(case, fix)
    if case.preset:
        from doctor.fix.frontends.preset_notes import with_preset_note

        fix = with_preset_note(case, case.preset, fix)
    return fix


def configure_with(case: Case) -> str:
    """The words before a list of arguments."""
    return "run pip with these in CMAKE_ARGS:" if driven_by_pip(case.build) else "configure with"


def with_frontend_evidence(case: Case, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    if driven_by_pip(case.build):
        from doctor.fix.frontends.pip import with_pip_help

        return tuple(map(with_pip_help, findings))
    if case.preset:
        from doctor.fix.frontends.preset_notes import with_preset_lines

        return tuple(with_preset_lines(case, case.preset, finding) for finding in findings)
    return tuple(findings)
