"""The vocabulary in which a project is described. Rules read nothing else about a project."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from doctor.cmake.build import System
from doctor.cmake.cache import is_true
from doctor.projects.architectures import ArchitectureSetting

if TYPE_CHECKING:
    from probes.packages import Package

WhenMissing = Literal["fatal", "silent", "forced-off", "default-off"]
"""What a failed search does: stop the configure, drop the feature without a word, write OFF over its flag in the
cache, or make OFF the flag's default (and stop the configure if it is turned on anyway)."""
Part = Literal["prefix", "include", "lib", "nvcc"]
"""What of an install a variable names. For a toolkit, "include" is the directory above include/."""


class Switch(NamedTuple):
    name: str
    default: bool | None
    """None where the project computes it."""
    enabling: bool = True
    """The value that lets the feature in: False for CPU_ONLY."""
    overwritten_with_parent: bool = False
    """A run with the parent feature off writes OFF over it, and that stays."""
    overwritten_type: str | None = None
    """The cache type that only such a write leaves."""
    overwritten: bool = False
    """The build shows that its OFF is such a write, even if the parent is on again."""
    copied_by: tuple[str, ...] = ()
    """Options that took their default from it on the first run."""
    needed_by: tuple[str, ...] = ()
    """Options with which the configure stops while this one is off."""
    fatal: bool = False
    """It is another device's option: the configure stops where it is on beside the feature's own."""
    choice: str | None = None
    """Set for a string option: the value that lets the feature in."""

    def text(self, enabled: bool = True) -> str:
        return self.choice if self.choice and enabled else "ON" if enabled == self.enabling else "OFF"

    def admits(self, value: str) -> bool:
        return self.choice.lower() in value.lower().split(";") if self.choice else is_true(value) == self.enabling


class Versions(NamedTuple):
    at_least: str | None = None
    below: str | None = None
    why_below: str = ""


class Bundled(NamedTuple):
    """A copy of the library that the project builds unless `system_switch` is on."""

    system_switch: Switch
    directory: str | None
    """Where its sources must be; None when the build is yet to fetch them."""
    cloned_by: str = ""
    """What fetches them, where they are no submodule."""


class LibrarySearch(NamedTuple):
    include: str
    """The cache entry for the header's directory."""
    library: str | None
    """The cache entry for the library file; None when the project only loads it at run time."""
    when_missing: WhenMissing
    roots: tuple[str, ...] = ()
    """Cache entries and environment variables that it takes for an install's prefix."""
    other_hints: tuple[str, ...] = ()
    """Further cache entries that it reads."""
    reads_prefix_path: bool = True
    versions: Versions = Versions()
    callers: tuple[str, ...] = ()
    """A few source files that are always compiled with it and call it, after the header with their version guards."""
    bundled: Bundled | None = None
    static_switch: str | None = None
    static_copy: str | None = None
    """An entry that takes the first value of `static_switch`, and decides from then on."""
    directory_hint: str | None = None
    """Set where every run discards the `library` entry: the entry that names the library's directory instead."""
    header_reaches_compiler: bool = True
    loaded_at_run_time: bool = False
    runs_without: tuple[str, ...] = ()
    """Features in `needs` without which the search still runs."""
    remark: str = ""
    """A trap worth a line when the search fails."""
    soname_variable: str | None = None
    """An environment variable whose value it also tries after ".so."."""
    exported: Mapping[str, Part] = {}
    """The environment variables that steer it, the strongest first."""


class FeatureSpec(NamedTuple):
    switches: tuple[Switch, ...] = ()
    """All must let it in. The first is its own flag."""
    needs: tuple[str, ...] = ()
    macro: str | None = None
    """Defined for the profile's target exactly when the feature is compiled in; with "!" in front, when it is not."""
    linked: str | None = None
    """The library in the target's LIB_DEPENDS exactly when it is."""
    search: LibrarySearch | None = None
    systems: tuple[System, ...] = ("linux", "macos", "windows")
    without_parent: str = ""
    """What it costs when a parent other than CUDA is off."""
    absent: str = ""
    """Why this version of the project cannot have it at all."""


class ToolkitSearch(NamedTuple):
    when_missing: WhenMissing
    libraries: tuple[str, ...] = ()
    """Those that it links, besides cudart."""
    find_cuda: bool = True
    language: bool = False
    """It calls enable_language(CUDA), which finds its own nvcc."""
    find_toolkit: bool = False
    """It calls find_package(CUDAToolkit) and leaves CUDAToolkit_ROOT to the user."""
    versions: Versions = Versions()
    derived: tuple[str, ...] = ()
    """Its own entries that go stale with the toolkit."""
    flag_variables: tuple[str, ...] = ()
    """Environment variables that every configure adds to nvcc's flags."""
    optional: Mapping[str, Switch] = {}
    """Libraries of the toolkit that it links, and cannot configure without, while an option is on."""
    exported: Mapping[str, Part] = {}
    """The environment variables that steer it, the strongest first."""


class SourceBreak(NamedTuple):
    """Code of the project that some releases of a dependency do not take."""

    why: str
    files: tuple[str, ...]
    sign: str
    """A pattern for the code."""
    edits: tuple[tuple[str, str], ...]
    """What to replace by what, as sed writes it."""
    if_has: tuple[str, str]
    """A file below the prefix of such a release, and a pattern for its text."""
    unless_has: tuple[str, str] | None = None
    cured_by: str = ""
    """A word in the files or the C++ flags that shows that it has been seen to."""


class Dependency(NamedTuple):
    """Something besides the GPU libraries without which the build stops."""

    label: str
    entry: str
    markers: tuple[str, ...]
    """Files that show an install, below a prefix; * stands for a multiarch directory."""
    package: "Package"
    switch: str | None = None
    """An option, ON by default, that does without it."""
    when: tuple[str, str] | None = None
    """It is needed only where this entry, empty when unset, matches this pattern. Its first branch is a value."""
    too_new: tuple[str, ...] = ()
    """A header, a word that it has in releases that the project cannot use, and the reason."""
    tool: tuple[str, ...] = ()
    """The entry and the name of a generator that must be of the same release as a library, and that library's file."""
    standards: tuple[tuple[str, str, int], ...] = ()
    """A header, a word that it has from some release on, and the C++ standard that those releases need."""
    breaks: tuple[SourceBreak, ...] = ()
    program: str | None = None
    """Set where it is only a program, which is found through PATH."""
    listfile: str = ""
    """The one that looks for it, where that is not among the main ones."""

    @property
    def package_name(self) -> str:
        """As find_package() takes it."""
        return self.label.partition(".")[0]


class PythonUse(NamedTuple):
    switch: str
    """The option, ON by default, for the bindings."""
    searched_in: str
    """The listfile that looks for Python."""
    modules: tuple[str, ...] = ()
    """Those that every configure imports."""
    binding_modules: tuple[str, ...] = ()
    at_least: str | None = None
    requested: str | None = None
    """The entry in which the user names a version."""
    needs_library: bool = False
    optional_target: str | None = None
    """Set where a missing part only drops the bindings: their target's directory in the build."""


class Submodules(NamedTuple):
    """They are fetched by the configure."""

    skip_switch: str
    cost_of_skipping: str
    reached: str
    """An entry that is declared just before the fetch."""
    always_needed: tuple[str, ...]
    """How their directories' names begin."""


class SettingsFile(NamedTuple):
    """A file in the source tree that looks as if it configured the CMake build."""

    path: str
    syntax: Literal["make", "cmd"]
    why_unread: str
    path_variables: tuple[str, ...] = ()


class Profile(NamedTuple):
    id: str
    name: str
    version: str | None
    features: Mapping[str, FeatureSpec]
    """Parents first."""
    toolkit: ToolkitSearch
    architectures: ArchitectureSetting
    known: bool = True
    """False where all this is guessed from the cache."""
    target: str | None = None
    """The directory, in the build, of the target that gets the features' macros."""
    options: tuple[str, ...] = ()
    """Further settings that the rules understand, and so can promise to change."""
    retired: Mapping[str, str] = {}
    """Entries that stop a configure with CUDA, each with the one that took its place."""
    cmake_minimum: str | None = None
    """What cmake_minimum_required says, for when the source is not at hand."""
    gcc_minimum: str | None = None
    cmake_below: Versions = Versions()
    cmake_below_is_certain: bool = True
    """False where a later revision may have lifted the limit, and nothing shows which this is."""
    dependencies: tuple[Dependency, ...] = ()
    settings_files: tuple[SettingsFile, ...] = ()
    setup_py_reads: str | None = None
    """A pattern for the environment variables that its setup.py turns into -D."""
    setup_py_rerun: tuple[str, ...] = ()
    """Arguments that make setup.py configure again."""
    imports_exported: str | None = None
    """A pattern for the environment variables that its CMake code itself copies into the cache."""
    exported_beats_cache: str | None = None
    """A pattern for those that every configure reads, whatever -D says."""
    final_options: str | None = None
    """A generated file that has {"NAME", "VALUE"} for options as they were at the end of the configure."""
    neuware_home: str | None = None
    python: PythonUse | None = None
    submodules: Submodules | None = None
    downloads: str | None = None
    """A glob for the archives that the configure downloads into the source tree."""
    architecture_record: str | None = None
    """An entry in which the first run notes the architectures, for the package."""

    @property
    def flag_names(self) -> list[str]:
        switches = (switch.name for spec in self.features.values() for switch in spec.switches)
        return list(dict.fromkeys((*switches, *self.options)))

    def switch(self, name: str) -> Switch | None:
        for spec in self.features.values():
            bundled = spec.search and spec.search.bundled
            for switch in (*spec.switches, *([bundled.system_switch] if bundled else ())):
                if switch.name == name:
                    return switch
        return None

    def feature_of(self, flag: str) -> str | None:
        return next(
            (name for name, spec in self.features.items() if spec.switches and spec.switches[0].name == flag), None
        )

    def with_parents(self, features: "frozenset[str] | set[str]") -> frozenset[str]:
        closure = set(features)
        for name, spec in reversed(list(self.features.items())):
            if name in closure:
                closure.update(spec.needs)
        return frozenset(closure)
