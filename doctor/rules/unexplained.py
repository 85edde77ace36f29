"""What is still wrong after every other rule has spoken. Here the doctor says that it does not know."""

import re
from collections.abc import Iterator, Sequence

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def _empty_submodule(case: Case, listfiles: str) -> Iterator[Evidence]:
    for path in re.findall(r"^\s*path\s*=\s*(\S+)", case.build.source_text(".gitmodules"), re.MULTILINE):
        is_entered = re.search(rf'(?m)^add_subdirectory\(\s*"?(?:\$\S+?\}}/)?{re.escape(path)}["\s)]', listfiles)
        if is_entered and not case.build.source_text(f"{path}/CMakeLists.txt"):
            yield Evidence(f"the submodule {path} is empty; `git submodule update --init --recursive` fills it")


def _telling_searches(case: Case, listfiles: str) -> Iterator[Evidence]:
    """Most searches that fail are harmless. These are of something that the project requires."""
    cache = case.cache
    yield from (cache.cite(name, f"a target links {name}, which is NOTFOUND") for name in case.build.unresolved_links)
    required = set(re.findall(r"(?i)find_package\s*\(\s*([\w+-]+)[^)]*\bREQUIRED", listfiles))
    missed = tuple(f"{name.upper()}_" for name in required if not cache.value(f"FIND_PACKAGE_MESSAGE_DETAILS_{name}"))
    for name in (entry.name for entry in cache if cache.not_found(entry.name)):
        is_compiler = name.endswith("_COMPILER") and f"enable_language({name.split('_')[1]}" in listfiles
        by_itself = re.search(rf"find_\w+\s*\(\s*{re.escape(name)}\s[^)]*\bREQUIRED", listfiles)
        if is_compiler or by_itself or (name.upper().startswith(missed) and not name.startswith("CUDA_")):
            yield cache.cite(name, f"{name} is NOTFOUND, and the project requires it")


def _failed_configure(case: Case) -> Problem:
    listfiles = "\n".join(case.build.main_listfiles.values())
    because = (*_telling_searches(case, listfiles), *_empty_submodule(case, listfiles))[:3]
    title = "the last configure failed" + ("" if because else ", and the cache does not show why")
    because = because or (Evidence("CMake saved the cache and did not finish generating from it"),)
    help_text = "to see CMake's error explained, run `cmake . 2>&1 | cmake-doctor explain` in the build directory"
    return Problem(ids.CONFIGURE_FAILED, title, because, help=help_text, blocked=True, asks_cmake=True)


def unexplained(case: Case, plan: Plan, found: Sequence[Problem]) -> Iterator[Problem]:
    errors = [problem for problem in found if problem.severity == "error"]
    if case.outcome == "failed" and not any(problem.stops_configure for problem in errors):
        yield _failed_configure(case)
    if errors or not case.profile.known or case.outcome == "failed":
        return
    for feature in (name for name in case.profile.features if name in plan.wanted):
        switches = case.profile.features[feature].switches
        if plan.states[feature] == "off" and case.outcome == "edited":
            yield Problem(ids.BUILD_STALE, f"{LABELS[feature]} was turned on after the last configure", feature=feature)
        elif plan.states[feature] == "off":
            because = (
                (Evidence(f"{case.generated.file} does not compile it in", case.generated.file),)
                if case.generated
                else ()
            )
            help_text = f"`cmake-doctor why {switches[0].name if switches else feature}` asks CMake itself"
            title = f"{LABELS[feature]} is off, although its options are on"
            yield Problem(ids.FEATURE_OFF, title, because, feature, help=help_text, blocked=True, asks_cmake=True)
            return
