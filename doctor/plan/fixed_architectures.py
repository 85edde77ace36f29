"""A project that hard-codes its GPU architectures needs a toolkit that has them."""

from collections.abc import Callable
from functools import lru_cache

from doctor.facts.architectures import generated_commands
from doctor.facts.case import Case
from doctor.facts.installs import named_toolkit
from doctor.model import ids
from doctor.plan.fault import Fault
from probes.model import Toolkit
from probes.nvcc import offer_of


@lru_cache(maxsize=4)
def _needed(case: Case) -> tuple[str, ...]:
    """Empty unless today's toolkit refuses one that no option can remove."""
    commands, current = generated_commands(case), named_toolkit(case)
    if not commands.names or not current or commands.garbled:
        return ()
    refused = offer_of(current).refused(commands.names)
    if not refused:
        return ()
    from doctor.facts.architecture_entries import deciding_setting, list_follows_toolkit

    if deciding_setting(case, commands, refused):
        return ()
    return tuple(refused if list_follows_toolkit(case) else commands.names)


def lacks_fixed_architectures(case: Case, toolkit: Toolkit, is_fit: Callable[[Toolkit], bool]) -> Fault | None:
    """A fault only where another toolkit would do; otherwise it is the project's list that has to change."""
    needed = _needed(case)
    lacking = offer_of(toolkit).refused(needed) if needed else []
    if not lacking or not any(is_fit(one) and not offer_of(one).refused(needed) for one in case.machine.toolkits):
        return None
    from doctor.facts.architecture_entries import where_hard_coded

    text = f"cannot build for {' '.join(f'sm_{name}' for name in lacking)}, which {case.profile.name} asks for"
    return Fault(ids.ARCHITECTURE_UNSUPPORTED, text, tuple(filter(None, [where_hard_coded(case, lacking)])))
