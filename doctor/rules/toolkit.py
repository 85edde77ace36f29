"""The CUDA toolkit: not found, partial, mixed, stale, or wrong for the project or the target."""

import os
from collections.abc import Iterator

from doctor.cmake.compilers import detected_compiler
from doctor.facts.case import Case
from doctor.facts.installs import named_toolkit
from doctor.facts.searches import COMPILER, closed_switches
from doctor.model import ids
from doctor.model.report import Detail, Edit, Evidence, Uses
from doctor.plan.planning import Plan
from doctor.plan.toolkit import ToolkitChoice, unknown_toolkit
from doctor.plan.toolkit_edits import toolkit_edits
from doctor.rules import advice
from doctor.rules.problem import THEN, Problem


def _describe(case: Case, choice: ToolkitChoice) -> Problem:
    fault, current = choice.fault, choice.current
    notes = (Uses(advice.named(choice.chosen)),) if choice.chosen and case.build.local else ()
    if fault is None:
        title = "no usable CUDA toolkit is installed"
        if choice.chosen:
            toolkit = f"CUDA {choice.chosen.version or ''}".strip()
            title = f"{case.profile.name} needs to be told where {toolkit} is"
        return Problem(ids.TOOLKIT_NOT_FOUND, title, (), "cuda", notes=notes, folded=True)
    subject = "the CUDA toolkit" if current is None or fault.id.about_entries else advice.named(current)
    # With the feature's own flag turned off, a toolkit's fault is not what the user sees first.
    hidden = bool(closed_switches(case.cache, case.profile, "cuda")) and choice.status != "missing"
    return Problem(
        fault.id,
        f"{subject} {fault.text}",
        fault.because,
        "cuda",
        notes=notes,
        folded=hidden,
        stops_configure=fault.stops_configure,
    )


def _no_toolkit(case: Case, problem: Problem) -> Problem:
    remedy = advice.install_toolkit(case)
    if case.build.system == "macos":
        return problem._replace(help=advice.NO_CUDA_ON_MACOS, blocked=True)
    if problem.id == ids.HOST_COMPILER:
        remedy = "install an older compiler (`apt install g++-N` or conda's gxx=N) and rerun cmake-doctor"
        return problem._replace(help=advice.module_first(case, "gcc") + remedy, blocked=True)
    if problem.id == ids.DRIVER_TOO_OLD:
        remedy = f"update the driver, or {remedy}"
    edits = tuple(toolkit_edits(case, unknown_toolkit(case)))
    notes = (*problem.notes, advice.where_looked(case))
    needs = advice.toolkit_needs(case)
    return problem._replace(notes=notes, help=remedy, lead_in=THEN, edits=edits, blocked=True, needs=needs)


def _on_another_machine(case: Case, problem: Problem, root: str) -> Problem:
    """The toolkit is a placeholder in the command."""
    if case.build.system == "macos":
        return problem._replace(help=advice.NO_CUDA_ON_MACOS, edits=(), blocked=True)
    note = f"{root} is the root of a whole toolkit"
    if case.build.system == "linux" and case.profile.toolkit.find_cuda:
        headers = "<env>/targets/x86_64-linux"
        conda = headers if case.profile.toolkit.language else f"<env>, and add -DCMAKE_INCLUDE_PATH={headers}/include"
        note += f"; for a conda environment give {conda}"
    return problem._replace(notes=(note,))


def toolkit(case: Case, plan: Plan) -> Iterator[Problem]:
    choice = plan.toolkit
    if choice is None or (choice.fault is None and choice.status == "found"):
        return
    problem, passed_over = _describe(case, choice), advice.passed_over(choice.passed_over)
    problem = problem._replace(notes=(*problem.notes, *map(Detail if choice.chosen else str, passed_over)))
    if "cuda" in plan.given_up:
        own = case.profile.features["cuda"].switches[0]
        yield problem._replace(
            title="no usable CUDA toolkit is installed, so this build is for the CPU",
            notes=(*problem.notes, f"for a GPU build, {advice.install_toolkit(case)}"),
            edits=(Edit(own.name, own.text(enabled=False)),),
            folded=True,
        )
    elif choice.chosen is None:
        yield _no_toolkit(case, problem)
    elif problem.id == ids.NVCC_BROKEN and not (case.profile.known or case.profile.toolkit.language):
        # A new root would have FindCUDA forget all its results, also those that the user gave.
        yield problem._replace(edits=(Edit("CUDA_NVCC_EXECUTABLE", choice.chosen.nvcc),))
    elif edits := toolkit_edits(case, choice.chosen):
        problem = problem._replace(edits=tuple(edits))
        yield (
            _on_another_machine(case, problem, choice.chosen.prefix)
            if choice.chosen == unknown_toolkit(case)
            else problem
        )
    elif choice.fault:
        # A search that failed is retried, so where the toolkit has come since, a plain run is the fix.
        yield problem._replace(blocked=not choice.fault.id.cured_by_rerun)


def made_of_wheels(case: Case, plan: Plan) -> Iterator[Problem]:
    """The toolkit is sound, and the configure failed for want of the names of its files."""
    if case.outcome != "failed" or (plan.toolkit and plan.toolkit.fault):
        return
    current = named_toolkit(case)
    if not current or current.packaging != "wheel" or not (current.nvcc and "cudart" in current.libraries):
        return
    edits = tuple(toolkit_edits(case, current))
    failed = [edit.name for edit in edits if case.cache.not_found(edit.name)]
    undetected = COMPILER in case.cache and not detected_compiler(case.build, "CUDA")
    if failed or (undetected and any(edit.name == "CMAKE_CUDA_FLAGS" for edit in edits)):
        runtime = os.path.basename(current.libraries["cudart"])
        because = Evidence(f"it has {runtime} but no libcudart.so, and lib/ where nvcc looks in lib64/")
        title = f"{advice.named(current)} is made of pip wheels, whose libraries must be named"
        yield Problem(ids.TOOLKIT_NOT_FOUND, title, (because,), "cuda", edits=edits, stops_configure=True)
