"""cmake-doctor diff, without the showing."""

from typing import NamedTuple

from doctor.compare.differences import Difference, differences
from doctor.diagnosis.examine import examine
from doctor.facts.case import Case, open_case
from doctor.model.errors import DoctorError
from doctor.model.report import Report
from doctor.model.request import Request


class Comparison(NamedTuple):
    a: Report
    b: Report
    """Diagnosed as if the features of A were wanted of it."""
    differences: tuple[Difference, ...]


def _configured(request: Request) -> Case:
    case = open_case(request)
    if not case.build.configured:
        raise DoctorError(f"{request.path} is a source tree with no build to compare.")
    return case


def compare(a_path: str, request: Request) -> Comparison:
    """`request` is for B, the build to repair."""
    if a_path == request.path == "-":
        raise DoctorError("Only one of the two builds can come from standard input.")
    a = _configured(Request(a_path, env=request.env))
    a_report = examine(a)
    b = _configured(request)
    features = [name for name, one in a_report.features.items() if one.state == "on" and name in b.profile.features]
    b = Case(b.build, request._replace(want=(*request.want, *features)))
    b_report = examine(b)
    return Comparison(a_report, b_report, tuple(differences(a, a_report, b, b_report)))
