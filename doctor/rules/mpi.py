"""MPI, which FindMPI takes from the compiler wrapper that it finds."""

import os
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.dependencies import system_prefixes
from doctor.fix.command import on_path
from doctor.model import ids
from doctor.model.report import Edit, Uses
from doctor.plan.planning import Plan
from doctor.rules.problem import Need, Problem
from probes.files import first_file, path_list

_WRAPPERS = {"MPI_C_COMPILER": "mpicc", "MPI_CXX_COMPILER": "mpicxx"}


def _will_be_found(case: Case) -> bool:
    homes = [*path_list(case.env, "MPI_HOME"), *case.cache.items("MPI_HOME"), *system_prefixes(case)]
    places = [case.cache.value("MPI_CXX_COMPILER"), *(f"{home}/bin/mpicxx" for home in homes)]
    return bool(first_file(places) or on_path("mpicxx", case.env))


def mpi(case: Case, plan: Plan) -> Iterator[Problem]:
    if "mpi" not in plan.wanted or plan.states["mpi"] == "on" or not case.profile.known:
        return
    failed = tuple(case.cache.cite(name) for name in _WRAPPERS if case.cache.not_found(name))[-1:]
    title = "MPI was not found" if failed else f"{case.profile.name} will not find MPI by itself"
    problem = Problem(ids.LIBRARY_NOT_FOUND, title, failed, "mpi", folded=not failed)
    if not case.build.local:
        if failed:
            yield problem._replace(help="install MPI, and put its mpicxx on PATH", blocked=True)
        return
    if _will_be_found(case):
        return
    for install in case.machine.installs_of("mpi"):
        paths = {name: f"{install.prefix}/bin/{program}" for name, program in _WRAPPERS.items()}
        if all(map(os.path.isfile, paths.values())):
            edits = tuple(Edit(name, path) for name, path in paths.items())
            yield problem._replace(notes=(Uses(f"the MPI in {install.prefix}"),), edits=edits)
            return
    from probes.catalog import CATALOG

    row = CATALOG["mpi"]
    yield problem._replace(needs=(Need(row.label, {"apt": str(row.apt), "conda": str(row.conda)}),))
