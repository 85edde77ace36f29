"""A diagnosis plans several times, and the machine's files do not change meanwhile."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from doctor.facts.case import Case

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def once_per_case(
    function: Callable[Concatenate[Case, _Arguments], _Result],
) -> Callable[Concatenate[Case, _Arguments], _Result]:
    """The other arguments are told apart by their repr: records of installs hold mappings, and cannot be hashed."""
    results: WeakKeyDictionary[Case, dict[str, _Result]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(case: Case, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        known, key = results.setdefault(case, {}), repr((args, kwargs))
        if key not in known:
            known[key] = function(case, *args, **kwargs)
        return known[key]

    return remembering
