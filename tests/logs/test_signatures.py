import re
from collections import Counter

import pytest

from doctor.logs import explain, ranking, signature
from doctor.logs.context import CONTEXT_PATTERNS
from doctor.logs.cues import cues, outer_phrases
from doctor.logs.error_lines import ERROR_LINE_PATTERNS
from doctor.logs.findings import to_finding
from doctor.logs.patterns import compile_pattern
from doctor.logs.signatures.fallback.statuses import STATUSES
from doctor.logs.signatures.fallback.wordings import WORDINGS
from doctor.model.finding_type import DECLARED
from tests.logs import catalogue
from tests.logs.catalogue import EVERY_SIGNATURE, FOLDER, SIGNATURES, UNDECIDED, read, reading, spellings
from tests.support.workstation import manual_examples
from tools import findings_page

FILES = [*sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*.txt")), "libraries.txt"]


@pytest.mark.parametrize("file", FILES)
def test_each_example_gets_its_finding_and_no_other(file):
    for example in read(file):
        for log in spellings(example):
            causes = reading(log).causes or filter(None, [catalogue.root_cause(log)])
            findings = [to_finding(cause, reading(log).context, "log") for cause in causes]
            assert [finding.id for finding in findings] == [example.id], log
            said = " ".join([findings[0].title, *findings[0].notes, findings[0].help, *findings[0].overrides])
            assert example.words in said, log
            assert not re.search(r"\{[a-z]+\}|\bNone\b", said), log
            assert ("Rebuilding will not help" in said) == (not findings[0].build_problem), log


def test_each_pattern_has_an_example():
    lacking = catalogue.without_example(EVERY_SIGNATURE, read("*/*.txt"))
    assert not lacking, "Add an example under tests/logs/examples, or delete the pattern if another shadows it."


def test_each_sign_of_a_project_or_an_error_has_an_example():
    examples = read("context.txt")
    for example in examples:
        assert reading(example.log).context.project == example.id, example.log
    for pattern in (*CONTEXT_PATTERNS, *ERROR_LINE_PATTERNS):
        assert any(reading(example.log).scanned.hits[pattern] for example in examples), pattern


def test_an_example_must_say_where_it_comes_from():
    with pytest.raises(ValueError, match="produced by TOOL"):
        catalogue.parse("== no-gpu | seen\nNo devices were found\n")


def test_the_manuals_new_signature(triage, monkeypatch):
    entry, example = manual_examples("Add a log signature")
    added = eval(entry, vars(signature))
    (example,) = catalogue.parse(example)
    assert not triage(example.log).findings
    monkeypatch.setitem(ranking.FAMILIES, "toolkit", (*ranking.FAMILIES["toolkit"], added))
    monkeypatch.setattr(explain, "_PATTERNS", (*explain._PATTERNS, *added.patterns))
    (finding,) = triage(example.log).findings
    assert (finding.id, finding.build_problem) == (example.id, True)
    assert example.words in finding.title
    assert not catalogue.without_example([added], [example])
    assert catalogue.without_example([added], []) == [(added.id, *added.patterns)]


def test_each_id_is_declared_once():
    declared = Counter(one.id for family in (*findings_page.OF_LOGS.values(), UNDECIDED) for one in family)
    assert [name for name, count in declared.items() if count > 1] == []


def test_each_id_is_documented_with_a_fix():
    rows = [row.split(" | ") for row in findings_page.page().splitlines() if row.startswith("| `")]
    assert len(rows) == len(DECLARED) + sum(map(len, findings_page.OF_LOGS.values()))
    assert all(row[2].strip(" |") for row in rows[: len(DECLARED)])
    assert all(len(row[3]) > 10 for row in rows[len(DECLARED) :])


def test_looser_patterns_belong_to_a_signature():
    assert {*STATUSES, *WORDINGS} <= {one.id for one in SIGNATURES}


def test_every_pattern_is_valid_and_has_a_cue():
    for pattern in (pattern for one in EVERY_SIGNATURE for pattern in one.patterns):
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
