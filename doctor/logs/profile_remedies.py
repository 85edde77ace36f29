"""Remedies in the spelling of a project's profile."""

from typing import NamedTuple

from doctor.model.features import LABELS
from doctor.projects.architectures import Architectures, ArchitectureSetting, dotted
from doctor.projects.profile import LibrarySearch, Profile, Switch


class Remedy(NamedTuple):
    flags: str = ""
    note: str = ""


FIND_CUDA = "-DCUDA_TOOLKIT_ROOT_DIR=<CUDA_DIR>"
FIND_CUDA_HOST = Remedy("-DCUDA_HOST_COMPILER={compiler}")
NVCC = "-DCMAKE_CUDA_COMPILER=<CUDA_DIR>/bin/nvcc"
NEW_COMPILER = "CMake drops its cache when a compiler changes, so repeat your other flags"


def library_files(feature: str, include: str, library: str) -> str:
    prefix, major = f"<{feature.upper()}_DIR>", ".2" if feature == "nccl" else ""
    return f"-D{include}={prefix}/include -D{library}={prefix}/lib/lib{feature}.so{major}"


def architecture_flags(setting: ArchitectureSetting) -> str:
    # A setting writes only numbers, so one that no card has holds the place.
    mark = 999
    flags = " ".join(edit.argument for edit in setting.write(Architectures((mark,), (mark,))))
    return flags.replace(dotted(mark), "{capability}").replace(str(mark), "{sm}")


def from_profile(key: str, profile: Profile) -> Remedy | None:
    """None where the project does it as any other does."""
    if key == "architectures":
        return Remedy(architecture_flags(profile.architectures))
    if key == "host compiler":
        return None if profile.toolkit.language else FIND_CUDA_HOST
    if key == "cuda" and profile.toolkit.language:
        return Remedy(f"{FIND_CUDA} {NVCC}", NEW_COMPILER)
    if key == "cuda":
        return Remedy(FIND_CUDA, f"{profile.name} ignores CUDA_HOME")
    feature, _, state = key.partition(" ")
    spec = profile.features.get(feature)
    if spec and spec.switches and state:
        return _turn_on(feature, profile) if state == "on" else Remedy(_flag(spec.switches[0], enabled=False))
    return _point_at(feature, spec.search, profile) if spec and spec.search and not state else None


def stays_off(feature: str, profile: Profile) -> bool:
    """A failed search leaves the option off in the cache, so a path alone changes nothing."""
    spec = profile.features.get(feature)
    search = profile.toolkit if feature == "cuda" else spec and spec.search
    return bool(search and search.when_missing == "forced-off")


def _flag(switch: Switch, enabled: bool = True) -> str:
    return f"-D{switch.name}={switch.text(enabled)}"


def _turn_on(feature: str, profile: Profile) -> Remedy:
    own = {name: spec.switches[0] for name, spec in profile.features.items() if spec.switches}
    switch, note = own[feature], ""
    switches = [switch]
    if switch.overwritten_with_parent:
        switches[:0] = (own[parent] for parent in profile.features[feature].needs if parent in own)
    if feature == "cuda" and profile.toolkit.when_missing == "forced-off":
        switches += (child for child in own.values() if child.overwritten_with_parent)
        note = "a configure that finds no CUDA turns these options off, and they stay off until they are set again"
    elif switch.overwritten_type:
        note = f"one configure without {switches[0].name} leaves {switch.name} off until it is set again"
    elif switch.enabling and switch.default is False:
        for file in (file for file in profile.settings_files if file.syntax == "make"):
            note = f"CMake never reads {file.path}; {switch.name} := 1 there counts only for `make` in the source root"
    return Remedy(" ".join([*map(_flag, switches), *(f"-U{name}" for name in switch.copied_by)]), note)


def _point_at(feature: str, search: LibrarySearch, profile: Profile) -> Remedy:
    prefix, label = f"<{feature.upper()}_DIR>", LABELS[feature]
    if search.directory_hint:
        flags = f"-D{search.include}={prefix}/include -D{search.directory_hint}={prefix}/lib"
    elif search.library and search.reads_prefix_path:
        flags = library_files(feature, search.include, search.library)
    else:
        flags = f"-U{feature.upper() + '_*' if search.library else search.include} -D{search.roots[0]}={prefix}"
    if search.bundled:
        system = search.bundled.system_switch
        note = f"with {system.name}=OFF, {profile.name} builds its bundled {label} instead"
        return Remedy(f"{_flag(system)} {flags}", note)
    if not search.header_reaches_compiler:
        flags += "".join(f" -DCMAKE_{code}_STANDARD_INCLUDE_DIRECTORIES={prefix}/include" for code in ("CXX", "CUDA"))
        note = f"{profile.name} does not pass {search.roots[0]} on to the compiler, hence the include directories"
        optional = (f"one GPU can do with {_flag(one, False)}" for one in profile.features[feature].switches[:1])
        return Remedy(flags, "; ".join((note, *optional)))
    if search.versions.below:
        return Remedy(flags, f"{profile.name} needs {label} {int(search.versions.below) - 1} or older")
    root = f"{feature.upper()}_ROOT"
    return Remedy(flags, "" if search.roots or search.other_hints else f"{profile.name} ignores {root}")
