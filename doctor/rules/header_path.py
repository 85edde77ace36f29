"""A header that the configure finds and the compiler will not."""

import os
from collections.abc import Iterator

from doctor.cmake.generated import targets
from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.library import unknown_library
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import add_to_list
from doctor.rules.problem import Problem

_INCLUDE_LISTS = ("CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES", "CMAKE_CUDA_STANDARD_INCLUDE_DIRECTORIES")


def _is_in_the_commands(case: Case, directory: str) -> bool:
    """Through the user's flags, say. Some versions throw away those for nvcc, so each language is asked."""
    if case.generated is None or not case.build.local:
        return False
    kernels = next((target for target in targets(case.build) if "CUDA" in target.flags), None)
    paths = [case.generated.targets[0].includes("CXX"), *([kernels.includes("CUDA")] if kernels else [])]
    return all(any(same_place(one.directory, directory) for one in path) for path in paths)


def header_path(case: Case, plan: Plan) -> Iterator[Problem]:
    for feature, choice in plan.libraries.items():
        directory = (choice.chosen or unknown_library(case, feature)).include_dir
        if choice.search.header_reaches_compiler or feature in plan.given_up or not directory:
            continue
        known = ["/usr/include", "/usr/local/include", case.cache.value("CUDA_TOOLKIT_INCLUDE")]
        known += [
            other.chosen.include_dir or "" for name, other in plan.libraries.items() if name != feature and other.chosen
        ]
        known += [item for name in ("CPATH", "CPLUS_INCLUDE_PATH") for item in case.env.get(name, "").split(os.pathsep)]
        if any(place == directory or (case.build.local and same_place(place, directory)) for place in known):
            continue
        edits = tuple(edit for name in _INCLUDE_LISTS for edit in add_to_list(case, name, directory))
        if edits and not _is_in_the_commands(case, directory):
            title = f"{case.profile.name} finds {feature}.h and never gives its directory to the compiler"
            because = (Evidence(f"{directory} is on no include path, so the build stops at #include <{feature}.h>"),)
            notes = (f"exporting CPATH={directory} for the build does the same",)
            revealed = choice.status != "found" or not choice.found_unaided or plan.states[feature] == "off"
            yield Problem(
                ids.HEADER_NOT_ON_PATH,
                title,
                because,
                feature,
                notes=notes * (not revealed),
                edits=edits,
                folded=revealed,
            )
