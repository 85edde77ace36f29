"""Everything that the files of this machine tell. Each part is read when it is first asked for, and once."""

# mypy takes a cached_property for read-only.
# mypy: disable-error-code="override"

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from probes.catalog import CATALOG
from probes.cpus import this_cpu
from probes.driver import find_driver, find_gpus
from probes.files import path_list, real, sysroot
from probes.model import Driver, Gpu, HipCompiler, Library, Machine, Module, Toolkit

if TYPE_CHECKING:
    from probes.layouts import Layout
    from probes.places import Place, Places


class Scan(Machine):
    """`search` are directories to walk, and `hints` are paths that a build names. Nothing is run or loaded."""

    def __init__(self, env: Mapping[str, str], search: Sequence[str] = (), hints: Sequence[str] = ()) -> None:
        self._env, self._search, self._hints = dict(env), search, hints
        self._installs: dict[str, tuple[Library, ...]] = {}
        self.cpu = this_cpu()

    @cached_property
    def driver(self) -> Driver | None:
        return find_driver(sysroot(self._env))

    @cached_property
    def gpus(self) -> tuple[Gpu, ...]:
        return find_gpus(sysroot(self._env))

    @cached_property
    def toolkits(self) -> tuple[Toolkit, ...]:
        from probes.inventory import find_toolkits

        return tuple(one._replace(module=self._module_of("cuda", one.prefix)) for one in find_toolkits(self._prefixes))

    @cached_property
    def hip_compilers(self) -> tuple[HipCompiler, ...]:
        from probes.hip import find_hip_compilers

        named = (path for name in ("ROCM_PATH", "HIP_PATH") for path in path_list(self._env, name))
        return find_hip_compilers((*named, f"{sysroot(self._env)}/opt/rocm", *(one.prefix for one in self._prefixes)))

    def installs_of(self, component: str) -> tuple[Library, ...]:
        from probes.inventory import find_libraries

        if component not in self._installs:
            found = find_libraries(CATALOG[component], self._layouts)
            self._installs[component] = tuple(
                one._replace(module=self._module_of(component, one.prefix)) for one in found
            )
        return self._installs[component]

    @cached_property
    def cmakes(self) -> Mapping[str, str]:
        from probes.cmakes import find_cmakes

        return find_cmakes([*path_list(self._env, "PATH"), *(f"{place.prefix}/bin" for place in self._prefixes)])

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(place.prefix for place in self._prefixes)

    @cached_property
    def searched(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._places.searched, *(["$MODULEPATH"] if self._env.get("MODULEPATH") else [])]))

    @cached_property
    def cut_short(self) -> bool:
        return self._places.cut_short

    @cached_property
    def _places(self) -> "Places":
        from probes.places import Places

        return Places(self._env, self._search, self._hints)

    @cached_property
    def _prefixes(self) -> "list[Place]":
        from probes.inventory import with_wheels
        from probes.places import Place

        from_modules = [Place(one.prefix, f"module {one.name}", one.loaded) for one in self._modules if one.prefix]
        # The sort is stable. Named places go first, so that an install to which any of them leads counts as named.
        return with_wheels(sorted([*self._places.found, *from_modules], key=lambda place: not place.named))

    @cached_property
    def _layouts(self) -> "list[tuple[Place, Layout]]":
        from probes.inventory import with_layouts

        return with_layouts(self._prefixes)

    @cached_property
    def _modules(self) -> list[Module]:
        """The loaded ones first."""
        if not self._env.get("MODULEPATH"):
            return []
        from probes.modules import available_modules

        return sorted(available_modules(self._env), key=lambda module: not module.loaded)

    @cached_property
    def _providers(self) -> dict[tuple[str, str], str]:
        return {(one.component, real(one.prefix)): one.name for one in reversed(self._modules) if one.prefix}

    def _module_of(self, component: str, prefix: str) -> str | None:
        # A library that was copied into a toolkit comes with the toolkit's module.
        providers = self._providers
        return providers.get((component, real(prefix))) or providers.get(("cuda", real(prefix))) if providers else None


def scan(env: Mapping[str, str], search: Sequence[str] = (), hints: Sequence[str] = ()) -> Machine:
    return Scan(env, search, hints)
