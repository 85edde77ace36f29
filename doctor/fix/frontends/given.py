"""The settings that would bring a build back from an empty cache, as pip and a new preset start from one."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from doctor.cmake.cache import Entry, is_boolean, is_not_found, same_value
from doctor.cmake.generated import listfiles_read
from doctor.cmake.listfile import Command, parse_listfile
from doctor.facts.case import Case
from doctor.facts.searches import COMPILER, ROOT, library_status, result_entries, toolkit_status, was_forced_off
from doctor.model.report import Edit
from doctor.reading import read_optional

_EMPTY_UNLESS_GIVEN = r"CMAKE_(?:(?:C|CXX|CUDA|(?:EXE|SHARED|MODULE)_LINKER)_FLAGS|TOOLCHAIN_FILE|CUDA_HOST_COMPILER)"
_USUAL_COMPILERS = ("/cc", "/c++", "/cl.exe", "/usr/bin/gcc", "/usr/bin/g++")
_MOST_LISTFILES = 2000


def _listfiles(case: Case) -> list[str]:
    """A configure that failed leaves no list of them."""
    read = [path for path in listfiles_read(case.build) if "/Modules/" not in path and "/CMakeFiles/" not in path]
    if any(path.startswith(case.build.source_dir + "/") for path in read):  # Not so after a move.
        return read
    found: list[str] = []
    for visited, (top, directories, names) in enumerate(os.walk(case.build.source_dir)):
        if visited == _MOST_LISTFILES:
            break
        directories[:] = [name for name in directories if not name.startswith(".") and name != "CMakeFiles"]
        found += [os.path.join(top, name) for name in names if name == "CMakeLists.txt" or name.endswith(".cmake")]
    return found


def _default(command: Command) -> str | None:
    """The value that a command gives an entry that nobody has set; "${" is in one that is computed."""
    words = command.words
    if command.name == "set":
        return ";".join(words[1 : words.index("CACHE")]) if "CACHE" in words[1:] else None
    if not command.name.endswith("option") or len(words) < 2 or is_boolean(words[1]):
        return None  # With a value in place of the help, it changes an option and declares none.
    default = words[2] if len(words) > 2 else "OFF"
    is_literal = re.fullmatch(r"(?i)ON|OFF|TRUE|FALSE|YES|NO|0|1", default)
    return default if is_literal else "${"


def _changed_from_default(case: Case) -> set[str]:
    """What the top listfile declares counts before what others write, as after a failed search."""
    defaults: dict[str, list[str]] = {}
    declared: dict[str, list[str]] = {}
    for path in _listfiles(case) if case.build.has_source else ():
        text = read_optional(path)
        for command in parse_listfile(text) if re.search(r"(?i)option\s*\(|\bCACHE\b", text) else ():
            if command.first in case.cache and (default := _default(command)) is not None:
                is_own = command.name != "set" and os.path.dirname(path) == case.build.source_dir
                (declared if is_own else defaults).setdefault(command.first, []).append(default)
    return {
        name
        for name, values in (defaults | declared).items()
        if not any("${" in value or "$ENV{" in value or same_value(value, case.cache.value(name)) for value in values)
    }


def _was_given(case: Case, entry: Entry) -> bool:
    if case.cache.from_command_line(entry.name):
        return True
    if entry.name.endswith("_EXECUTABLE") and not entry.help and case.build.local:
        return bool(entry.value)  # From an initial cache: a search always writes a help text.
    if entry.name in ("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"):
        return not entry.value.endswith(_USUAL_COMPILERS)
    if entry.name == "CMAKE_BUILD_TYPE":
        return bool(entry.value)
    if entry.name == "CMAKE_INSTALL_PREFIX":
        return not re.match(r"/usr/local$|(?i:c:/program files)", entry.value) and not entry.value.startswith(
            case.build.build_dir
        )
    has_usual_flags = case.build.system == "windows" and entry.name.endswith("_FLAGS")
    return bool(entry.value and re.fullmatch(_EMPTY_UNLESS_GIVEN, entry.name)) and not has_usual_flags


def _gpu_entries(case: Case) -> Iterator[str]:
    """The fix builds on these as they are, whoever set them."""
    cache, profile = case.cache, case.profile
    if toolkit_status(cache, profile.toolkit) == "found":
        yield from (ROOT, COMPILER, "CUDAToolkit_ROOT", "Torch_DIR")
    for spec in profile.features.values():
        yield from (one.name for one in spec.switches if cache.is_on(one.name) == one.enabling != one.default)
        if spec.search and library_status(cache, spec.search) == "found":
            yield from result_entries(spec.search)
    if profile.known:
        yield from (*profile.architectures.entries, *profile.options)


def settings_from_scratch(case: Case, edits: Iterable[Edit]) -> dict[str, str]:
    """A cache does not say which values were the user's: an option whose default is computed cannot be told."""
    features = case.profile.features
    forced = {features[name].switches[0].name for name in features if was_forced_off(case.cache, case.profile, name)}
    names = {*(_changed_from_default(case) - forced), *_gpu_entries(case)}
    settings = {
        entry.name: entry.value
        for entry in case.cache
        if entry.type not in ("INTERNAL", "STATIC")
        and not is_not_found(entry.value)
        and (entry.name in names or _was_given(case, entry))
    }
    found_nvcc = case.cache.found("CUDAToolkit_NVCC_EXECUTABLE")
    if found_nvcc and case.cache.found("CUDA_CUDART") and not case.profile.toolkit.find_cuda:
        settings.setdefault("CUDAToolkit_ROOT", os.path.dirname(os.path.dirname(found_nvcc)))
    for name, value, in_environment in sorted(edits, key=lambda edit: edit.value is not None):
        if value is None:
            settings = {key: kept for key, kept in settings.items() if not fnmatchcase(key, name)}
        elif not in_environment:
            settings[name] = value
    return settings
