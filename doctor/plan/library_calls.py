"""The functions of a library that a project's sources call, against those that an install declares."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from doctor.cmake.build import Build
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.fault import Fault
from doctor.projects.profile import LibrarySearch, Versions
from probes.catalog import CATALOG, GpuLibrary
from probes.files import read_text
from probes.model import Library
from probes.versions import version_key

if TYPE_CHECKING:
    from probes.preprocessor import Macros

_LARGEST_HEADER = 1 << 20


def _called(row: GpuLibrary, text: str) -> set[str]:
    """A project's own functions may be named alike. The library's are passed to a macro that checks or loads them."""
    names = set()
    for match in re.finditer(rf"\(\s*(?:\w+::)*({row.stem}[A-Z]\w+)(?<!_t)\s*[()]", text):
        caller = text[max(match.start() - 40, 0) : match.start()].rstrip()
        if caller[-2:].isupper() or caller.endswith("macro"):
            names.add(match[1])
    return names


@lru_cache(maxsize=8)
def _calls(row: GpuLibrary, sources: tuple[str, ...]) -> frozenset[str]:
    return frozenset(_called(row, "\n".join(sources)))


def _unguarded(row: GpuLibrary, sources: tuple[str, ...], names: set[str], macros: "Macros") -> list[tuple[int, str]]:
    """Those of `names` that are called in this configuration and not supplied by the project, with their file."""
    from probes.preprocessor import Macro, compiled

    everything = "\n".join(sources)
    switches = re.findall(rf"def(?:ined)?[ (]+((?:[A-Z]+_)?(?:USE|WITH)_(?:CUDA|{row.name.upper()}))\b", everything)
    macros = {**dict.fromkeys(switches, Macro("1")), **macros}
    supplied = set(re.findall(rf"(?:define|Status_t|Result_t)\s+({row.stem}\w+)", everything))
    last = max((index for index, text in enumerate(sources) if any(name in text for name in names)), default=-1)
    calls = (_called(row, "\n".join(compiled(text, macros))) & names - supplied for text in sources[: last + 1])
    return [(index, name) for index, found in enumerate(calls) for name in sorted(found)]


def _sources(build: Build, search: LibrarySearch) -> tuple[str, ...]:
    return tuple(map(build.source_text, search.callers))


def accepted_versions(build: Build, feature: str, search: LibrarySearch) -> Versions:
    """The profile's limits, narrowed by the first release that removed something which the sources need."""
    row, versions = CATALOG[feature], search.versions
    for release, code, function in row.removals if search.callers else ():
        if versions.below and version_key(versions.below) <= version_key(release):
            break
        sources = _sources(build, search)
        if function in _calls(row, sources):
            from probes.preprocessor import Macro

            macros: Macros = dict(zip(row.version_macros[0], map(Macro, (release, "0", "0")), strict=False))
            macros[f"{feature.upper()}_VERSION"] = Macro(str(code))
            for index, _ in _unguarded(row, sources, {function}, macros):
                why = f"{search.callers[index]} calls {function}, which {row.label} {release} removed"
                return versions._replace(below=release, why_below=why)
    return versions


def _headers(row: GpuLibrary, include_dir: str) -> list[str]:
    """The text of its header, and of those of its own that this includes."""
    names, texts = [row.header], []
    for name in names:
        path = os.path.join(include_dir, name)
        texts.append(read_text(path, _LARGEST_HEADER))
        included = re.findall(rf'include\s*["<]({row.stem}[\w/]*\.h)', texts[-1])
        names += [one for one in dict.fromkeys(included) if one not in names]
    return texts


def missing_functions(build: Build, search: LibrarySearch, library: Library) -> Fault | None:
    row, sources = CATALOG[library.component], _sources(build, search)
    called = _calls(row, sources)
    if not called or not library.include_dir:
        return None
    headers = _headers(row, library.include_dir)
    declared = called.intersection(re.findall(rf"{row.stem}[A-Z]\w+", "\n".join(headers)))
    # With a header that is empty or cannot be read, nothing is known.
    if not all(headers) or declared in (called, frozenset()):
        return None
    from probes.preprocessor import Macro

    defines = re.findall(
        rf"define ({row.name.upper()}_(?:MAJOR|MINOR|PATCH|VERSION)\w*)(?:\((.*?)\))?(.*)", "\n".join(headers)
    )
    macros: Macros = {
        name: Macro(body, tuple(re.findall(r"\w+", parameters)) or None) for name, parameters, body in defines
    }
    missing = _unguarded(row, sources, set(called - declared), macros)
    if not missing:
        return None
    (index, name), count = missing[0], len({name for _, name in missing})
    more = f" and {count - 1} more that it lacks" if count > 1 else ""
    because = Evidence(f"{search.callers[index]} calls {name}{more}", search.callers[index])
    return Fault(ids.LIBRARY_LACKS_FUNCTION, f"does not declare {name}, which the sources call", (because,))
