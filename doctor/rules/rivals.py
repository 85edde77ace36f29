"""Options that a project refuses together, such as those for two kinds of device."""

from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.facts.searches import closed_switches
from doctor.model import ids
from doctor.model.features import LABELS
from doctor.plan.planning import Plan
from doctor.projects.profile import Switch
from doctor.rules.problem import Problem


def conflict(case: Case, feature: str, rival: Switch) -> Problem | None:
    own = case.profile.features[feature].switches[0].name
    if not (rival.fatal and case.cache.is_on(own) and case.cache.is_on(rival.name)):
        return None
    title = f"{case.profile.name} refuses {own} together with {rival.name}"
    because = (case.cache.cite(own), case.cache.cite(rival.name))
    return Problem(ids.OPTIONS_CONFLICT, title, because, feature, stops_configure=True)


def undecided_rivals(case: Case, plan: Plan) -> Iterator[Problem]:
    """Where nothing shows which of the two the user means."""
    for feature in case.profile.features:
        for rival in closed_switches(case.cache, case.profile, feature):
            decided = {feature, case.profile.feature_of(rival.name)} & plan.wanted
            if not decided and (problem := conflict(case, feature, rival)):
                own = case.profile.features[feature].switches[0].name
                help_text = f"for {LABELS[feature]}, run `cmake-doctor --want {feature}`; to keep {rival.name}, "
                yield problem._replace(help=f"{help_text}configure with -D{own}=OFF", blocked=True)
                return
