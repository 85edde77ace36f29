"""What a find_*() command looked for, and where."""

import re
from collections.abc import Sequence

from doctor.replay.slicing.cause import Lead, Search
from doctor.replay.slicing.names import is_beside_toolkit, is_toolkit
from doctor.replay.slicing.run import Run

STANDARD_ARGS = "find_package_handle_standard_args"
PKG_CONFIG = ("pkg_check_modules", "pkg_search_module")
_LISTS = ("NAMES", "HINTS", "PATHS", "PATH_SUFFIXES", "DOC", "VALIDATOR", "REGISTRY_VIEW", "COMPONENTS", "CONFIGS")
_SWITCH = re.compile(r"NO_[A-Z_]+|REQUIRED|OPTIONAL|QUIET|NAMES_PER_DIR|CONFIG|EXACT|\w*CMAKE_FIND_ROOT_PATH\w*")
_STANDARD_KEYWORD = re.compile(r"(?:REQUIRED_VARS|\w+_VAR|HANDLE_\w+|CONFIG_MODE|NAME_MISMATCHED|\w+_MESSAGE)")
_MOST_PLACES_SHOWN = 3


def _sections(words: list[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {"": []}
    current = ""
    for previous, word in zip(["", *words], words, strict=False):
        if word in _LISTS or _SWITCH.fullmatch(word):
            current = word
            sections.setdefault(word, [])
        elif word and word != "ENV":
            sections[current].append(f"$ENV{{{word}}}" if previous == "ENV" else word)
    return sections


def read_search(run: Run, event: int) -> Search:
    command = run.sites[event].command
    variable, *rest = run.values(event) or [""]
    if command in PKG_CONFIG:
        modules = [word for word in rest if re.match(r"[A-Za-z]", word) and not re.fullmatch(r"[A-Z_]{5,}", word)]
        return Search("pkg-config", variable, tuple(re.split(r"[<>= ]", module)[0] for module in modules))
    sections = _sections(rest)
    places = (*sections.get("HINTS", ()), *sections.get("PATHS", ()))
    everywhere = "NO_DEFAULT_PATH" not in sections
    if command == "find_package":
        names = tuple(sections.get("NAMES") or [variable])
        return Search("package", f"{variable}_DIR", names, places, (), everywhere, variable)
    if not any(keyword in sections for keyword in ("NAMES", "HINTS", "PATHS")):
        sections[""], places = sections[""][:1], tuple(sections[""][1:])
    package = run.called_from(event, "find_package")
    return Search(
        command.removeprefix("find_"),  # type: ignore[arg-type]
        variable,
        (*sections[""], *sections.get("NAMES", ())),
        tuple(dict.fromkeys(places)),
        tuple(sections.get("PATH_SUFFIXES", ())),
        everywhere,
        "" if package is None else run.first(package),
    )


def required_variables(run: Run, standard_args: int) -> list[str]:
    words = run.values(standard_args)[1:]
    if not words or not _STANDARD_KEYWORD.fullmatch(words[0]):
        return words[1:]
    listed = words[words.index("REQUIRED_VARS") + 1 :] if "REQUIRED_VARS" in words else []
    end = next((position for position, word in enumerate(listed) if _STANDARD_KEYWORD.fullmatch(word)), len(listed))
    return listed[:end]


def few(items: Sequence[str], joint: str) -> str:
    more = len(items) - _MOST_PLACES_SHOWN
    return joint.join(items[:_MOST_PLACES_SHOWN]) + (f" ({more} more)" if more > 0 else "")


def sought(search: Search) -> str:
    if search.kind == "package":
        return few([f"{name}Config.cmake" for name in search.names], " or ")
    label = {"library": "the library ", "program": "the program ", "pkg-config": "the module "}.get(search.kind, "")
    return label + few(search.names, " or ")


def places_shown(search: Search) -> str:
    # A hint such as ${EMPTY_ROOT}/include says nothing.
    named = [path for path in search.places if "NOTFOUND" not in path and not re.match(r"/(include|lib|bin)|/?$", path)]
    named.sort(key=lambda path: path.startswith("$"))
    parts = ([few(named, ", ")] if named else []) + (["CMake's default places"] if search.default_places else [])
    return " or ".join(parts) or "any place: it was given none"


def lead_for(search: Search) -> Lead:
    """The toolkit is chosen as a whole, never file by file."""
    if (is_toolkit(search.variable) or is_toolkit(search.package)) and not is_beside_toolkit(*search.names):
        return Lead("toolkit", value=search.names[0] if search.kind == "library" and search.names else "")
    return Lead("bind", search.variable, search=search)
