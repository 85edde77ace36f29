import re
from pathlib import Path

import pytest

from doctor.logs.cues import cues, outer_phrases
from doctor.logs.explain import explanation_json
from doctor.logs.patterns import compile_pattern
from doctor.logs.signature import Kind
from doctor.logs.signatures import SIGNATURES
from doctor.logs.signatures.fallback import summaries, undecided
from doctor.logs.signatures.fallback.last_resorts import KINDS, LAST_RESORTS
from doctor.logs.signatures.fallback.statuses import STATUSES
from doctor.logs.signatures.fallback.wordings import WORDINGS

HERE = Path(__file__).parent
MESSAGES = re.findall(r"^== (\S+) \| ([^\n]+)\n(.*?)(?=^== |\Z)", (HERE / "messages.txt").read_text(), re.M | re.S)
EVERY_SIGNATURE = (*SIGNATURES, *(one for tier in LAST_RESORTS for family in tier.values() for one in family))
BY_ID = {signature.id: signature for signature in EVERY_SIGNATURE}


@pytest.mark.parametrize(("name", "words", "message"), MESSAGES, ids=[name for name, _, _ in MESSAGES])
def test_message_gets_its_finding_and_no_other(triage, name, words, message):
    (finding,) = explanation_json(triage(message))["findings"]
    said = " ".join([finding["title"], *finding["notes"], finding["help"]])
    assert finding["id"] == name
    assert words in said
    assert not re.search(r"\{\w+\}|\bNone\b", said)
    assert finding["build_problem"] == (BY_ID[name].kind is not Kind.RUNTIME)
    assert ("Rebuilding will not help" in said) == (not finding["build_problem"])


def test_every_signature_has_a_message_and_its_own_id():
    assert sorted({name for name, _, _ in MESSAGES}) == sorted(
        signature.id for signature in (*SIGNATURES, *KINDS, *summaries.SIGNATURES)
    )


def test_looser_patterns_belong_to_a_signature():
    assert {*STATUSES, *WORDINGS} <= {signature.id for signature in SIGNATURES}


def test_the_manual_lists_every_signature():
    manual = (HERE.parents[1] / "docs" / "log-findings.md").read_text()
    assert set(re.findall(r"^\| `([a-z][a-z\d-]+)` \|", manual, re.M)) == set(BY_ID)


def test_every_pattern_is_valid_and_has_a_cue():
    for pattern in (
        pattern for signature in (*EVERY_SIGNATURE, *undecided.SIGNATURES) for pattern in signature.patterns
    ):
        compile_pattern(pattern)
        assert cues(pattern), pattern


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"cannot find -l(?:Cuda|nccl)\b", [("cannot find -lcuda", "cannot find -lnccl")]),
        (r"colou?r \d+ names", [("colour", "color"), ("names",)]),
        (r"(?:maybe \d+)?always(?! never)", [("always",)]),
        (r"(?:one \w+|\d)", []),
    ],
)
def test_cues_hold_only_what_every_match_contains(pattern, expected):
    assert sorted(cues(pattern)) == sorted(expected)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(r"Cannot (?:find this )?files? named", ("cannot", "file", "named")), (r"this one|that one", ())],
)
def test_outer_phrases_hold_only_what_every_match_contains(pattern, expected):
    assert outer_phrases(pattern) == expected
