"""Options that a project refuses together, such as those for two kinds of device."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.searches import closed_switches
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.plan.planning import Plan
from doctor.projects.profile import Switch
from doctor.rules.problem import Problem


def conflict(case: Case, feature: str, closed: Switch) -> Problem | None:
    cache, own = case.cache, case.profile.features[feature].switches[0].name
    if closed.fatal and cache.is_on(own) and cache.is_on(closed.name):
        other, how = own, "together with"
    elif needing := next(filter(cache.is_on, closed.needed_by), None):
        other, how = needing, "without"
    else:
        return None
    title = f"{case.profile.name} refuses {other} {how} {closed.name}"
    because = (cache.cite(other), cache.cite(closed.name))
    return Problem(ids.OPTIONS_CONFLICT, title, because, feature, stops_configure=True)


def undecided_rivals(case: Case, plan: Plan) -> Iterator[Problem]:
    """Where nothing shows which of the two the user means."""
    for feature in case.profile.features:
        for rival in closed_switches(case.cache, case.profile, feature):
            decided = {feature, case.profile.feature_of(rival.name)} & plan.wanted
            if rival.fatal and not decided and (problem := conflict(case, feature, rival)):
                own = case.profile.features[feature].switches[0].name
                help_text = f"for {LABELS[feature]}, run `cmake-doctor --want {feature}`; to keep {rival.name}, "
                yield problem._replace(help=f"{help_text}configure with -D{own}=OFF", blocked=True)
                return
