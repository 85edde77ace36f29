"""Cambricon's Neuware, which a project takes from one fixed directory and never checks."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.installs import same_place
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem
from probes.files import sysroot


def neuware(case: Case, plan: Plan) -> Iterator[Problem]:
    home = case.profile.neuware_home
    if not home or "mlu" not in plan.wanted or not case.build.local:
        return
    needed = ("cnrt", "cnnl", *(["cncl"] if "cncl" in plan.wanted else []))
    installs = case.machine.installs_of("neuware")
    rooted = sysroot(case.env) + home
    used = next((one for one in installs if same_place(one.prefix, rooted)), None)
    lacking = [name.upper() for name in needed if used is None or name not in used.parts]
    if not lacking:
        return
    because = Evidence(f"{case.profile.name} always uses {home}: neither -DNEUWARE_HOME nor the environment moves it")
    whole = next((one for one in installs if all(name in one.parts for name in needed)), None)
    help_text = (
        f"with root, link it there: `ln -s {whole.prefix} {home}`"
        if whole and not used
        else f"install {', '.join(lacking)} from Cambricon there"
    )
    title = f"{home} lacks {', '.join(lacking)}" if used else f"Neuware is not in {home}"
    yield Problem(ids.NEUWARE_MISSING, title, (because,), "mlu", help=help_text, blocked=True)
