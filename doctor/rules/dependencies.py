"""What a configure needs besides the GPU libraries. A command that ends in one of these errors does not work."""

import os
import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Edit
from doctor.plan.planning import Plan
from doctor.projects.profile import Dependency
from doctor.rules.problem import Problem
from probes.files import sysroot


def _is_installed(case: Case, needed: Dependency) -> bool:
    env = case.env
    if any(
        needed.label.upper() in name.upper() and name.upper().endswith(("ROOT", "DIR", "HOME"))
        for name in (*env, *case.cache.entries)
    ):
        return True
    root = sysroot(env)
    prefixes = [root + prefix for prefix in ("/usr", "/usr/local", "/opt/homebrew")] + case.cache.items(
        "CMAKE_PREFIX_PATH"
    )
    prefixes += [
        *env.get("CMAKE_PREFIX_PATH", "").split(os.pathsep),
        *map(os.path.dirname, env.get("PATH", "").split(os.pathsep)),
    ]
    markers = [marker.replace("*", f"{case.cpu}-linux-gnu") for marker in needed.markers]
    return any(os.path.exists(os.path.join(prefix, marker)) for prefix in filter(None, prefixes) for marker in markers)


def _is_required(case: Case, plan: Plan, needed: Dependency) -> bool:
    if needed.when and not re.fullmatch(needed.when[1], case.cache.value(needed.when[0])):
        return False
    if needed.switch and plan.overrides.get(needed.switch, "ON") != "ON":
        return False
    return not needed.switch or needed.switch not in case.cache or case.cache.is_on(needed.switch)


def dependencies(case: Case, plan: Plan) -> Iterator[Problem]:
    if case.outcome not in ("failed", "never-run"):
        return
    sources = case.build.source_text("cmake/Dependencies.cmake")
    for needed in case.profile.dependencies:
        if not _is_required(case, plan, needed):
            continue
        install = (
            f"install it (`apt install {needed.package}`), or add its prefix to CMAKE_PREFIX_PATH, and configure again"
        )
        off = (Edit(needed.switch, "OFF"),) if needed.switch else ()
        if case.cache.not_found(needed.entry):
            title, because = f"{needed.label} was not found", (case.cache.cite(needed.entry),)
            help_text = install + ("; or do without it:" if off else "")
            yield Problem(
                ids.DEPENDENCY_MISSING, title, because, help=help_text, edits=off, blocked=True, stops_configure=True
            )
        elif needed.label in sources and case.build.system == "linux" and not _is_installed(case, needed):
            title = f"{case.profile.name} will need {needed.label}, which is not installed"
            if off:
                yield Problem(
                    ids.DEPENDENCY_MISSING, f"{title}, so the command turns {needed.switch} off", edits=off, folded=True
                )
            else:
                yield Problem(ids.DEPENDENCY_MISSING, title, help=install, blocked=True)
