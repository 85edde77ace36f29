"""Which real name was meant."""

import re
from collections.abc import Iterable

_LONGEST_NAME = 100


def _bare(name: str) -> str:
    return re.sub(r"^D?(?:USE|WITH|ENABLE|BUILD)", "", re.sub(r"[\W_]", "", name.upper()))


def one_typo_apart(typed: str, real: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped."""
    start = next((i for i, (a, b) in enumerate(zip(typed, real, strict=False)) if a != b), min(len(typed), len(real)))
    left, right = typed[start:], real[start:]
    swapped = left[:2] == right[1::-1] and left[2:] == right[2:]
    return left[1:] == right[1:] or left[1:] == right or left == right[1:] or swapped


def _near_forms(name: str) -> set[tuple[str, str]]:
    """Two names that are a typo apart share one of these: itself, or what is left without one letter."""
    digits, spellings = re.sub(r"\D", "", name), {name.upper()[:_LONGEST_NAME], _bare(name)[:_LONGEST_NAME]}
    return {(digits, text[:at] + text[at + 1 :]) for text in spellings for at in range(len(text) + 1)}


def meant_flags(typed_names: Iterable[str], real_names: Iterable[str]) -> dict[str, str | None]:
    """`meant_flag` for each name, without comparing every pair."""
    near: dict[str, list[str]] = {typed: [] for typed in typed_names}
    by_form: dict[tuple[str, str], list[str]] = {}
    for typed in near:
        for form in _near_forms(typed):
            by_form.setdefault(form, []).append(typed)
    for real in real_names:
        for typed in {typed for form in by_form.keys() & _near_forms(real) for typed in by_form[form]}:
            near[typed].append(real)
    return {typed: meant_flag(typed, names) for typed, names in near.items()}


def meant_flag(typed: str, real_names: Iterable[str]) -> str | None:
    """The one name that `typed` is a typo of. A digit is never a typo: USE_AVX2 is not USE_AVX."""
    names = [name for name in real_names if name != typed]
    tests = (
        lambda name: name.upper() == typed.upper(),
        lambda name: _bare(name) == _bare(typed),
        lambda name: (
            len(_bare(name)) >= 4
            and re.sub(r"\D", "", name) == re.sub(r"\D", "", typed)
            and (one_typo_apart(typed.upper(), name.upper()) or one_typo_apart(_bare(typed), _bare(name)))
        ),
    )
    for test in tests:
        if close := [name for name in names if test(name)]:
            return close[0] if len(close) == 1 else None
    return None
