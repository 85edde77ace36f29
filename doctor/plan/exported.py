"""The installs that exported variables point at."""

import os
from collections.abc import Iterator
from typing import TypeVar

from doctor.facts.case import Case
from doctor.facts.installs import same_place, toolkit_at
from doctor.facts.intent.environment import exported, set_by_environment
from doctor.model import ids
from doctor.plan import library_faults, toolkit_faults
from doctor.plan.fault import Fault
from doctor.plan.toolkit_edits import header_root
from doctor.projects.profile import LibrarySearch, Part
from probes.model import Library, Toolkit

Install = TypeVar("Install", Library, Toolkit)


def place(install: Library | Toolkit, part: Part) -> str:
    """The value with which a variable for this part names the install."""
    if isinstance(install, Toolkit):
        return {"nvcc": install.nvcc or "", "include": header_root(install)}.get(part, install.prefix)
    return {"include": install.include_dir or "", "lib": os.path.dirname(install.library or "")}.get(
        part, install.prefix
    )


def leads_to(case: Case, value: str, part: Part, install: Library | Toolkit) -> bool:
    if isinstance(install, Toolkit):
        # An nvcc that cannot be told, such as a ccache link, is the user's business.
        other = toolkit_at(case, value)
        is_program = part == "nvcc" and (os.path.isfile(value) or not os.path.isabs(value))
        return same_place(other.prefix, install.prefix) if other else is_program
    is_above = part == "prefix" and same_place(os.path.join(value, "include"), install.include_dir)
    return is_above or same_place(value, place(install, part))


def exported_libraries(case: Case, feature: str, search: LibrarySearch) -> Iterator[tuple[str, Library | None]]:
    """Each variable that is set, in the order of the project's search, with what is there."""
    for name, part in search.exported.items():
        if value := case.env.get(name):
            installs = case.machine.installs_of(feature)
            yield name, next((one for one in installs if leads_to(case, value, part, one)), None)


def _passed_by(case: Case, name: str, asked: Install, current: Install | None) -> tuple[Install, Fault | None]:
    if (
        current is None
        or same_place(current.prefix, asked.prefix)
        or same_place(current.include_dir, asked.include_dir)
    ):
        return asked, None
    because = exported(name, case.env[name], "what a search has once found stays in the cache")
    return asked, Fault(ids.SETTING_IGNORED, f"is not the one that {name} names", (because,))


def asked_library(
    case: Case, feature: str, search: LibrarySearch, toolkit: Toolkit | None, current: Library | None
) -> tuple[Library | None, Fault | None]:
    """The usable one that the environment asks for, and the fault of having `current` instead."""
    for name, one in exported_libraries(case, feature, search) if set_by_environment(case.build, case.profile) else ():
        if one and not library_faults.unfit(case, search, one, toolkit):
            return _passed_by(case, name, one, current)
    return None, None


def asked_toolkit(case: Case, current: Toolkit | None) -> tuple[Toolkit | None, Fault | None]:
    """The same for the toolkit."""
    for name in case.profile.toolkit.exported if set_by_environment(case.build, case.profile) else ():
        if (one := toolkit_at(case, case.env.get(name))) and not toolkit_faults.unfit(case, one):
            return _passed_by(case, name, one, current)
    return None, None
