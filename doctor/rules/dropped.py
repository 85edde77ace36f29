"""Options besides the profile's features that the user turned on, and that the project left out without stopping."""

import re
from collections.abc import Iterator

from doctor.cmake.cache import Entry, is_boolean, is_true
from doctor.facts.case import Case
from doctor.facts.intent.environment import exported, is_passed
from doctor.facts.intent.hints import is_path
from doctor.facts.intent.sources import from_command_line
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem

_RESULT = r"(?i)(?:lib)?(\w+?)_(?:C_|CXX_)?(?:INCLUDE(?:_DIRS?|_PATH)?|HEADER_DIR|LIBRARY(?:_PATH)?|LIBRARIES)"
_OPTION = r"(?:USE|WITH)_(\w+)"


def _failed_searches(case: Case) -> dict[str, list[str]]:
    """The entries that are NOTFOUND, by the library that their names start with."""
    failed: dict[str, list[str]] = {}
    for entry in case.cache:
        if entry.value.endswith("NOTFOUND") and (result := re.fullmatch(_RESULT, entry.name)):
            failed.setdefault(result[1].upper(), []).append(entry.name)
    return failed


def _is_off_by_default(case: Case, name: str) -> bool:
    return bool(re.search(rf'option\(\s*{re.escape(name)}\s+"[^"]*"\s+OFF\b', case.build.source_text("CMakeLists.txt")))


def _request(case: Case, entry: Entry, library: str, has_searched: bool) -> Evidence | None:
    """What shows that the user turned it on. An option that is on by default shows nothing by being on."""
    cache, name = case.cache, entry.name
    if is_passed(case.build, case.profile, name) and is_boolean(value := case.env.get(name, "")):
        return exported(name, value) if is_true(value) else None
    if is_true(entry.value):
        is_given = entry.value.upper() not in ("ON", "TRUE") or _is_off_by_default(case, name)
        return cache.cite(name) if is_given else None
    if entry.value != "OFF" or not has_searched:
        return None
    if hint := next((e for e in cache if e.undeclared and e.name.startswith(f"{library}_") and is_path(e.value)), None):
        return cache.cite(hint.name, f"you set {hint.name} to {hint.value}")
    writes_off = re.search(rf"update_option\({name} OFF", case.build.source_text("cmake/Dependencies.cmake"))
    if writes_off and _is_off_by_default(case, name):
        return cache.cite(name, f"{name} is off by default, and its search has run, so it was turned on")
    return None


def _left_out(case: Case, entry: Entry, library: str, has_failed: bool) -> Evidence | None:
    """What shows that the build does without it."""
    if not is_true(entry.value):
        how = f"{case.profile.name} writes OFF over it after a failed search" if has_failed else None
        return case.cache.cite(entry.name, how)
    file = case.profile.final_options
    if file and (final := re.search(rf'"{entry.name}", "(\w+)"', case.build.generated_text(file))):
        return None if is_true(final[1]) else Evidence(f"the configure ended with it {final[1]}", file)
    generated = case.generated
    if has_failed and generated and library not in (generated.compiling + generated.linking).upper():
        return Evidence("nothing of it is in the generated build", generated.file)
    return None


def _problem(case: Case, entry: Entry, library: str, because: tuple[Evidence, ...], failed: list[str]) -> Problem:
    name = entry.name
    is_exported = name in case.env and is_passed(case.build, case.profile, name)
    traces = f" '-U{library}_*'" if failed and not is_true(entry.value) else ""
    without = f"export {name}=0" if is_exported else f"configure with -D{name}=OFF{traces}"
    return Problem(
        ids.OPTION_DROPPED,
        f"{name} was turned on, and {case.profile.name} builds without it",
        (*because, *([case.cache.cite_failed(failed[:2])] if failed else [])),
        help=f"to have it, run `cmake-doctor fix --want {name}`; to do without it, {without}",
        blocked=True,
        flag=name,
        asks_cmake=True,
    )


def dropped_options(case: Case, plan: Plan) -> Iterator[Problem]:
    """Only the user can say whether to bring each in or to give it up, so there is no command until they do."""
    if not case.profile.known or case.outcome not in ("generated", "unknown"):
        return
    asked = (ask.name for ask in (*case.wishes.flags, *case.wishes.settings))
    wanted = (from_command_line(text, case.build, case.profile).name for text in case.request.want)
    elsewhere = {*case.profile.flag_names, *asked, *wanted}
    searches = _failed_searches(case)
    for entry in case.cache:
        option = re.fullmatch(_OPTION, entry.name) if entry.type == "BOOL" and entry.name not in elsewhere else None
        if option is None:
            continue
        library = option[1].upper()
        failed = searches.get(library, [])
        request = _request(case, entry, library, bool(failed))
        if request and (sign := _left_out(case, entry, library, bool(failed))):
            yield _problem(case, entry, library, (request, sign), failed)
