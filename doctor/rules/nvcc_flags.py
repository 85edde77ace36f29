"""What the user put into nvcc's flags by hand, past the project's own settings."""

import re
from collections.abc import Iterator

from doctor.facts.architectures import OPTION, Flags, effective_flags, from_flags, is_garbled, options_in
from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.architectures import replacement
from doctor.plan.planning import Plan
from doctor.projects.architectures import codes_in
from doctor.rules.problem import Problem
from probes.nvcc import Offer, offer_of


def _refused(text: str, offer: Offer) -> list[str]:
    return offer.refused(code.name for option in options_in(text) for code in codes_in(option))


def _repaired(option: str, offer: Offer) -> str:
    """Empty for one that nvcc does not have."""
    if not any(map(is_garbled, options_in(option))):
        return "" if _refused(option, offer) else option
    respelt = re.sub(r"(?<=\d)\.(?=\d)", "", option)
    respelt = re.sub(r"(?:(?<=[ =;])|\bsm)(?=\d)", "sm_", re.sub(r"(?<=_)(?:sm|compute)_", "", respelt))
    return "" if any(map(is_garbled, options_in(respelt))) or _refused(respelt, offer) else respelt


def _new_value(case: Case, flags: Flags, offer: Offer) -> str:
    kept = re.sub(OPTION, lambda option: _repaired(option[0], offer), flags.value).strip(" ;")
    if flags.is_standard or options_in(kept):
        return kept
    # This was the project's own list, which must not become empty.
    now = from_flags(flags.value)
    codes = replacement(case, now, case.gpus, offer.numbers, offer.variants).codes
    made = (f"-gencode=arch=compute_{one.name},code={'compute' if one.ptx else 'sm'}_{one.name}" for one in codes)
    return (";" if ";" in flags.value else " ").join(filter(None, (kept, *made)))


def architectures_in_flags(case: Case, plan: Plan) -> Iterator[Problem]:
    for flags in effective_flags(case) if plan.cuda else ():
        if not plan.cuda or not (offer := offer_of(plan.cuda)).numbers:
            return
        garbled, rejected = [*filter(is_garbled, options_in(flags.value))], _refused(flags.value, offer)
        if not garbled and not rejected:
            continue
        what = garbled[0] if garbled else " ".join(f"sm_{name}" for name in rejected)
        value = _new_value(case, flags, offer)
        because = Evidence(f"the environment has {flags.name}={flags.value}")
        yield Problem(
            ids.ARCHITECTURE_INVALID if garbled else ids.ARCHITECTURE_UNSUPPORTED,
            f"nvcc {offer.version} rejects {what} in {flags.name}",
            (because if flags.exported else case.cache.cite(flags.name),),
            "cuda",
            edits=() if flags.exported else (Edit(flags.name, value),),
            exports={flags.name: value or None} if flags.exported else {},
            stops_configure=flags.name.startswith("CMAKE_") or (flags.exported and case.profile.toolkit.language),
        )
