"""Which CUDA toolkit the build will use."""

from collections.abc import Callable
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.facts.installs import THE_BUILD, named_toolkit, same_place
from doctor.facts.searches import Status, toolkit_status
from doctor.fix.command import placeholder
from doctor.model import ids
from doctor.plan.exported import asked_toolkit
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


def usable_toolkits(case: Case, serves_libraries: Callable[[Toolkit], bool] = bool) -> list[Toolkit]:
    """The best first. What a project without a profile links is not known, so one with cuBLAS is the safer guess."""
    current = named_toolkit(case)

    def merits(one: Toolkit) -> tuple[object, ...]:
        return (
            bool(current and same_place(current.prefix, one.prefix)),
            serves_libraries(one),
            bool(case.torch and case.torch.cuda == one.version),
            any(path.startswith(one.prefix) for path in case.wishes.paths),
            "cublas" in one.libraries,
            one.named,
            one.packaging != "wheel",
            version_key(one.version),
        )

    return sorted((one for one in case.machine.toolkits if not unfit(case, one)), key=merits, reverse=True)


def choose_toolkit(case: Case, serves_libraries: Callable[[Toolkit], bool]) -> ToolkitChoice:
    """Keeps a toolkit that works. `serves_libraries` tells whether the wanted libraries are installed for one."""
    status = toolkit_status(case.cache, case.profile.toolkit)
    current = named_toolkit(case)
    fault = fault_in_build(case, status, current)
    asked, passed_by = asked_toolkit(case, current)
    if asked and (fault or passed_by or not current) and serves_libraries(asked):
        return ToolkitChoice(status, current, fault or passed_by, asked)
    if fault is None and (current or status == "found"):
        return ToolkitChoice(status, current, None, current or unknown_toolkit(case))
    if not case.build.local:
        keeps = fault is not None and fault.id == ids.TOOLKITS_MIXED
        chosen = current if keeps else _conda_root_without_headers(case, current) or unknown_toolkit(case)
        return ToolkitChoice(status, current, fault, chosen)

    chosen = next(iter(usable_toolkits(case, serves_libraries)), None)
    passed_over = tuple(
        (toolkit, reason)
        for toolkit in case.machine.toolkits
        if (reason := unfit(case, toolkit))
        and not (fault and fault.id == reason.id and current and same_place(current.prefix, toolkit.prefix))
    )
    return ToolkitChoice(status, current, fault, chosen, passed_over)
