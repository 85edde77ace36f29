"""All the facts of one diagnosis. Each is read when a rule first asks for it, and once."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from doctor.cmake.build import Build
from doctor.cmake.compilers import detected_compiler
from doctor.cmake.driven import has_presets, may_cross_compile
from doctor.cmake.generated import Generated, read_all_targets, read_target
from doctor.cmake.locate import locate
from doctor.cmake.outcome import Outcome, last_outcome
from doctor.facts.intent.collect import collect_wishes
from doctor.facts.intent.hints import named_paths
from doctor.facts.survey import search_directories
from doctor.model.errors import DoctorError
from doctor.model.finding_type import FindingType
from doctor.model.report import Edit, Evidence, Project
from doctor.model.request import Request
from doctor.projects.architectures import JETSONS, numbers
from doctor.projects.registry import added_project, profile_for
from doctor.projects.rocm import with_rocm
from probes.model import Machine, Module

if TYPE_CHECKING:
    from doctor.cmake.presets.match import Presets
    from doctor.cmake.presets.resolve import Preset
    from doctor.cmake.toolchain import Platform
    from probes.torches import Torch


def _architecture(text: str) -> int:
    from probes.gpus import parse_gpu

    architecture = parse_gpu(text)
    if architecture is None:
        raise DoctorError(f"--gpu {text} is not a known card; give its compute capability, such as 8.9.")
    return architecture


class Restart(NamedTuple):
    """Why the fix starts from an empty cache."""

    id: FindingType
    title: str
    because: tuple[Evidence, ...]
    before: "Case"
    """The build whose settings are kept."""
    edits: tuple[Edit, ...] = ()
    exports: Mapping[str, str | None] = {}
    is_certain: bool = True
    """It is known to be what stopped the configure."""


class Case:
    restart: Restart | None = None

    def __init__(self, build: Build, request: Request, other_builds: tuple[str, ...] = ()) -> None:
        if request.driver is not None and not re.fullmatch(r"[Rr]?\d{3}(\.\d+){0,2}", request.driver):
            raise DoctorError(f"--driver {request.driver} is not a driver version, such as 550.54.")
        self.build = build
        self.cache = build.cache
        self.request = request
        self.other_builds = other_builds
        # This shell says nothing about another machine's build.
        self.env = request.env if build.local else {}
        if self.preset:
            self.env = {**self.env, **self.preset.env}
        self.named_gpus = tuple(map(_architecture, request.gpu))
        self.search = search_directories(request.search)
        self.profile = profile_for(build)
        self.project = Project(self.profile.id, self.profile.name, self.profile.version)
        if not self.profile.known and (added := added_project(build)):
            build, self.profile = added
            self.build = build
        self.profile = with_rocm(self.profile, build, request.want)
        if self.torch:
            from doctor.projects.torch_consumer import with_torch

            self.profile = with_torch(self.profile, self.torch)
        chosen = {name: one.value for name, one in self.preset.variables.items()} if self.preset else {}
        self.wishes = collect_wishes(build, self.profile, request.want, self.env, chosen)

    @cached_property
    def machine(self) -> Machine:
        """Empty for a cache from another machine."""
        if not self.build.local:
            return Machine()
        from probes.scan import scan

        hints = [*named_paths(self.cache), *self.wishes.paths]
        if self.platform and self.platform.cross:
            from probes.cross import scan_for_target

            return scan_for_target(self.env, self.search, hints, self.platform.roots, self.platform.cpu)
        return scan(self.env, self.search, hints)

    @cached_property
    def presets(self) -> "Presets | None":
        if not has_presets(self.build):
            return None
        from doctor.cmake.presets.match import match_presets

        return match_presets(self.build, self.request.env)

    @property
    def preset(self) -> "Preset | None":
        """The one that made this build."""
        return self.presets.in_use if self.presets else None

    @cached_property
    def modules(self) -> tuple[Module, ...]:
        if not self.env.get("MODULEPATH"):
            return ()
        from probes.modules import available_modules

        return available_modules(self.env)

    @cached_property
    def torch(self) -> "Torch | None":
        """The installed PyTorch that this build is made against."""
        if "Torch_DIR" not in self.cache or not self.build.local or self.profile.known:
            return None
        from doctor.projects.torch_consumer import torch_to_use

        return torch_to_use(self.build, self.env, self.search, self.platform.cpu if self.platform else None)

    @property
    def demander(self) -> str:
        """Whose limits on the toolkit and the compiler the profile has."""
        return "the installed PyTorch" if self.torch else self.profile.name

    @cached_property
    def outcome(self) -> Outcome:
        # Every project with a profile has subdirectories, and CMake counts them only when it gets to the end.
        stopped_early = self.profile.known and self.cache.value("CMAKE_NUMBER_OF_MAKEFILES") == "1"
        outcome = last_outcome(self.build)
        return "failed" if stopped_early and outcome != "generated" else outcome

    @cached_property
    def generated(self) -> Generated | None:
        """What is really built. None when that is not at hand, or is older than the cache."""
        if self.outcome not in ("generated", "unknown"):
            return None
        if not self.profile.known:
            return read_all_targets(self.build)
        return read_target(self.build, self.profile.target) if self.profile.target else None

    @property
    def runs_find_cudas_nvcc(self) -> bool:
        if self.profile.known:
            return not self.profile.toolkit.language
        return self.generated is not None and any(target.nvcc_script for target in self.generated.targets)

    @cached_property
    def platform(self) -> "Platform | None":
        if not may_cross_compile(self.build, self.env):
            return None
        from doctor.cmake.toolchain import target_platform

        return target_platform(self.build, self.env)

    @property
    def cross_compiling(self) -> bool:
        return self.platform is not None and self.platform.cross

    @cached_property
    def cpu(self) -> str | None:
        """The CPU that the build is for."""
        if self.platform and self.platform.cross:
            return self.platform.cpu or "an unknown CPU"
        return self.machine.cpu

    @cached_property
    def gpus(self) -> tuple[int, ...]:
        """The architectures that it must run on."""
        if self.named_gpus or self.cross_compiling:
            return self.named_gpus
        return (
            tuple(sorted({gpu.architecture for gpu in self.machine.gpus if gpu.architecture})) or self.cards_configured
        )

    @cached_property
    def gpus_hidden(self) -> bool:
        """This machine's files would not show a card if it had one."""
        from probes.driver import hides_gpus
        from probes.files import sysroot

        return self.build.local and hides_gpus(sysroot(self.env)) and not self.machine.gpus

    @cached_property
    def cards_configured(self) -> tuple[int, ...]:
        """Where the cards are hidden, those that the configure saw when it asked the driver."""
        if not self.gpus_hidden:
            return ()
        compiler = detected_compiler(self.build, "CUDA")
        native = compiler.settings.get("ARCHITECTURES_NATIVE") if compiler else None
        return numbers(native or self.cache.found("CUDA_gpu_detect_output", "CUDA_GPU_DETECT_OUTPUT") or "")

    @cached_property
    def driver(self) -> str | None:
        """With --gpu the target is another machine, and this one's driver says nothing about it."""
        if self.gpus and set(self.gpus) <= set(JETSONS):
            return None  # JetPack numbers its drivers in its own way.
        if self.request.driver or self.named_gpus or self.cross_compiling:
            return self.request.driver and self.request.driver.lstrip("Rr")
        return self.machine.driver.version if self.machine.driver else None


def open_case(request: Request) -> Case:
    build, others = locate(request.path)
    if not build.configured and has_presets(build):
        from doctor.cmake.presets.match import preset_builds

        # A preset may put its build anywhere.
        if made := preset_builds(build.source_dir, request.env):
            build, others = locate(made[0])[0], made[1:]
    return Case(build, request, tuple(others))
