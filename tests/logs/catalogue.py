"""The examples in examples/, and which patterns they exercise. docs/log-signatures.md describes the files."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from doctor.logs.explain import read_causes
from doctor.logs.ranking import undecided
from doctor.logs.signatures import SIGNATURES
from doctor.logs.signatures.fallback.last_resorts import LAST_RESORTS
from doctor.logs.signatures.fallback.undecided import SIGNATURES as UNDECIDED

FOLDER = Path(__file__).parent / "examples"
LOOSE = tuple(one for tier in LAST_RESORTS for family in tier.values() for one in family)
EVERY_SIGNATURE = (*SIGNATURES, *LOOSE, *UNDECIDED)
_HEADING = re.compile(r"(\S.*?) \| (written|produced by [^|]+?|seen in [^|]+?)(?: \| (.+))?")
_FORM = re.compile(r"<<(\w+) (.+?)>>")


class Example(NamedTuple):
    id: str
    origin: str
    words: str
    """What the advice must contain."""
    log: str


def parse(text):
    examples = []
    for block in re.split(r"^== ", text, flags=re.M)[1:]:
        heading, _, log = block.partition("\n")
        if not (fields := _HEADING.fullmatch(heading)):
            raise ValueError(f"== {heading}: after the id comes | written, | produced by TOOL or | seen in SOURCE")
        examples.append(Example(*fields.groups(""), log.rstrip("\n") + "\n"))
    return examples


@cache
def read(glob):
    return [example for path in sorted(FOLDER.glob(glob)) for example in parse(path.read_text(encoding="utf-8"))]


def spellings(example):
    """Its log; with `<<FORM NAME>>` in it, one log for each wording of that form."""
    if not (use := _FORM.search(example.log)):
        return [example.log]
    scope, _, name = use[2].rpartition("::") if use[1] == "no_member" else ("", "", use[2])
    wordings = [wording.log.rstrip("\n") for wording in read("forms.txt") if wording.id == use[1]]
    if not wordings:
        raise ValueError(f"forms.txt has no {use[1]}")
    return [example.log.replace(use[0], text.replace("NAME", name).replace("SCOPE", scope)) for text in wordings]


@cache
def reading(log):
    """Without the lists of patterns that did not match, which for all examples would fill the memory."""
    whole = read_causes([log])
    hits = defaultdict(list, {pattern: found for pattern, found in whole.scanned.hits.items() if found})
    return whole._replace(scanned=whole.scanned._replace(hits=hits))


def root_cause(log):
    scanned, context, _, causes = reading(log)
    return causes[0] if causes else undecided(scanned, context)


def exercised(example):
    """The patterns through which the example got its own finding. One that another signature shadows is never here."""
    causes = filter(None, map(root_cause, spellings(example)))
    return {(example.id, hit.pattern) for cause in causes if cause.signature.id == example.id for hit in cause.hits}


def without_example(signatures, examples):
    patterns = {(signature.id, pattern) for signature in signatures for pattern in signature.patterns}
    return sorted(patterns.difference(*map(exercised, examples)))
