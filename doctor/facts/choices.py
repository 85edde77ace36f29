"""Options with a list of values, which CMake shows in its GUI and never checks."""

import re
from typing import NamedTuple

from doctor.cmake.cache import is_boolean, same_value
from doctor.cmake.generated import listfiles_read
from doctor.facts.case import Case
from doctor.reading import read_optional


class BadChoice(NamedTuple):
    name: str
    value: str
    choices: tuple[str, ...]
    meant: str | None
    """The one choice that the value resembles."""


def _declared(case: Case, name: str) -> tuple[str, ...]:
    """A configure that failed early has not stored the list yet."""
    listed = case.cache.properties.get(f"{name}-STRINGS")
    if listed is None and case.outcome != "generated":
        pattern = re.compile(rf"CACHE\s+{re.escape(name)}\s+PROPERTY\s+STRINGS\s([^)$]*)\)")
        listed = next((found[1] for text in case.build.main_listfiles.values() if (found := pattern.search(text))), "")
        return tuple(re.findall(r'[^\s;"]+', listed))
    return tuple(filter(None, (listed or "").split(";")))


def _is_refused(case: Case, name: str, value: str) -> bool:
    """The project compares the option with some values, and never with this one. It may take more than it lists."""
    read = (read_optional(path) for path in listfiles_read(case.build) if path.startswith(case.build.source_dir))
    texts = "\n".join((*case.build.main_listfiles.values(), *read))
    option = rf'(?<!\w){re.escape(name)}\}}?"?'
    equal = re.findall(rf'{option}\s+(?:STREQUAL|EQUAL)\s+"?([^\s")]*)', texts)
    is_open = re.search(rf"{option}\s+(?:MATCHES|IN_LIST)|TO(?:UPPER|LOWER)\s+\S*{option}", texts)
    return bool(equal) and not is_open and value not in equal


def bad_choice(case: Case, name: str) -> BadChoice | None:
    value = case.cache.value(name)
    if not re.fullmatch(r"[\w+.-]+", value) or is_boolean(value) or not case.build.has_source:
        return None
    choices = _declared(case, name)
    if not choices or any(same_value(value, one) for one in choices) or not _is_refused(case, name, value):
        return None
    from difflib import get_close_matches

    folded = {choice.lower(): choice for choice in choices}
    alike = [one for one in folded if one in value.lower() or value.lower() in one]
    alike = alike if len(alike) == 1 else get_close_matches(value.lower(), folded, 1, 0.7)
    return BadChoice(name, value, choices, folded[alike[0]] if alike else None)


def intended_value(case: Case, name: str) -> str:
    bad = bad_choice(case, name)
    return bad.meant if bad and bad.meant else case.cache.value(name)
