"""What the user put into nvcc's flags by hand, past the project's own settings."""

import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.searches import NVCC_FLAG_ENTRIES
from doctor.model import ids
from doctor.model.report import Edit
from doctor.plan.architectures import ARCHITECTURE_OPTION, mentioned
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem
from probes import releases


def architectures_in_flags(case: Case, plan: Plan) -> Iterator[Problem]:
    version = plan.cuda and plan.cuda.version
    if not version or not releases.is_known(version):
        return
    supported = set(releases.architectures(version))
    for entry in NVCC_FLAG_ENTRIES:
        flags = case.cache.value(entry)
        if rejected := sorted(mentioned(flags) - supported):
            kept = re.sub(
                ARCHITECTURE_OPTION, lambda option: option[0] if mentioned(option[0]) <= supported else "", flags
            )
            yield Problem(
                ids.ARCHITECTURE_UNSUPPORTED,
                f"nvcc {version} rejects {' '.join(f'sm_{number}' for number in rejected)} in {entry}",
                (case.cache.cite(entry),),
                "cuda",
                edits=(Edit(entry, kept.strip(" ;")),),
                stops_configure=entry == "CMAKE_CUDA_FLAGS",
            )
