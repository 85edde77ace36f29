"""Which CUDA toolkit the build will use."""

from collections.abc import Callable
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.facts.installs import THE_BUILD, named_toolkit, same_place
from doctor.facts.searches import Status, toolkit_status
from doctor.fix.command import placeholder
from doctor.plan.fault import Fault
from doctor.plan.toolkit_faults import fault_in_build, unfit
from probes.model import Toolkit
from probes.versions import version_key


class ToolkitChoice(NamedTuple):
    status: Status
    current: Toolkit | None
    fault: Fault | None
    chosen: Toolkit | None
    """None when nothing installed will do."""
    passed_over: tuple[tuple[Toolkit, Fault], ...] = ()

    @property
    def replaces(self) -> bool:
        return not (self.current and self.chosen and same_place(self.current.prefix, self.chosen.prefix))


def unknown_toolkit(case: Case) -> Toolkit:
    """Stands for a toolkit that the user has yet to install or name."""
    root = placeholder("CUDA_DIR")
    return Toolkit(root, None, THE_BUILD, nvcc=placeholder("NVCC"))


def _conda_root_without_headers(case: Case, toolkit: Toolkit | None) -> Toolkit | None:
    """nvcc and lib/libcudart.so under a root that has no headers: only conda's CUDA 12 and later are laid out so."""
    cache = case.cache
    if not toolkit or version_key(toolkit.version) < (12,) or not cache.not_found("CUDA_TOOLKIT_INCLUDE"):
        return None
    if cache.value("CUDA_CUDART_LIBRARY") != f"{toolkit.prefix}/lib/libcudart.so":
        return None
    on_arm = any("aarch64" in entry.value for entry in cache)
    return toolkit._replace(include_dir=f"{toolkit.prefix}/targets/{'sbsa' if on_arm else 'x86_64'}-linux/include")


def choose_toolkit(case: Case, serves_libraries: Callable[[Toolkit], bool]) -> ToolkitChoice:
    """Keeps a toolkit that works. `serves_libraries` tells whether the wanted libraries are installed for one."""
    status = toolkit_status(case.cache, case.profile.toolkit)
    current = named_toolkit(case)
    fault = fault_in_build(case, status, current)
    if fault is None and (current or status == "found"):
        return ToolkitChoice(status, current, None, current or unknown_toolkit(case))
    if not case.build.local:
        keeps = fault is not None and fault.id == "toolkits-mixed"
        chosen = current if keeps else _conda_root_without_headers(case, current) or unknown_toolkit(case)
        return ToolkitChoice(status, current, fault, chosen)

    def is_current(toolkit: Toolkit) -> bool:
        return current is not None and same_place(current.prefix, toolkit.prefix)

    judged = [(toolkit, unfit(case, toolkit)) for toolkit in case.machine.toolkits]
    chosen = max(
        (toolkit for toolkit, reason in judged if reason is None),
        key=lambda one: (
            is_current(one),
            serves_libraries(one),
            bool(case.torch and case.torch.cuda == one.version),
            any(path.startswith(one.prefix) for path in case.wishes.paths),
            one.named,
            one.packaging != "wheel",
            version_key(one.version),
        ),
        default=None,
    )
    passed_over = tuple(
        (toolkit, reason)
        for toolkit, reason in judged
        if reason and not (is_current(toolkit) and fault and fault.id == reason.id)
    )
    return ToolkitChoice(status, current, fault, chosen, passed_over)
