"""Turns the leads of a cause into sets of moves."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product, zip_longest

from doctor.cmake.cache import is_boolean, is_true
from doctor.cmake.driven import driven_by_pip
from doctor.facts.installs import named_toolkit
from doctor.facts.intent.environment import driven_by_setup_py
from doctor.model.features import LABELS
from doctor.model.report import Edit
from doctor.replay.proving.proof import Proof
from doctor.replay.slicing.cause import Cause, Lead, Leads, Search, plans
from doctor.replay.slicing.names import library_in
from doctor.replay.solving.installs import Installs
from doctor.replay.solving.move import GIVE_UP, SWITCH_OFF, SWITCH_ON, Move
from probes.catalog import CATALOG

_MOST_CHOICES = 3
_NVCC = ("CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE")
_PYTHON_PACKAGE = re.compile(r"(?i)(?:BUILD|WITH|USE|ENABLE)_PYTHON(?:_\w*(?:BINDING|MODULE|PACKAGE)S?)?$")
_EVADES_A_CHECK = re.compile(r"SKIP|IGNORE|FORCE|ALLOW|UNSUPPORTED|UNSAFE|NO_\w*CHECK|DISABLE_\w*CHECK")


class Mover(Installs):
    @cached_property
    def _came_for(self) -> set[str]:
        """Options that the user evidently wants, even where they are on by default."""
        case = self.case
        asks = (*case.wishes.settings, *case.wishes.flags, *case.wishes.overruled)
        named = {**case.env, **{ask.name: ask.value for ask in asks}}
        named |= {name: one.value for name, one in case.preset.variables.items()} if case.preset else {}
        named |= dict(re.findall(r"-D(\w+)(?::\w+)?=(\w+)", case.env.get("CMAKE_ARGS", "")))
        names = {name for name, value in named.items() if is_true(value)}
        # Not yet declared by a configure that stopped early, and so known to come from the command line.
        names |= {entry.name for entry in case.cache if entry.undeclared and is_true(entry.value)}
        if driven_by_setup_py(case.build, case.profile) or driven_by_pip(case.build):
            names |= {entry.name for entry in self.run.after if _PYTHON_PACKAGE.search(entry.name)}
        return names

    def other_installs(self, proof: Proof) -> list[tuple[Move, ...]]:
        """After a proof has failed: the next copy of each library that may be to blame, and the next toolkit."""
        said = " ".join(text for one in proof.errors for text in (one.title, *(e.text for e in one.because))).lower()
        # A compiler's error seldom names the install that caused it; the diagnosis does.
        blamed = sorted(name for name in self.features & CATALOG.keys() if proof.failed or name in said)
        libraries = [list(self.gpu_library(name, ())) for name in blamed]
        blames_toolkit = proof.failed and self.run.after.found(*_NVCC) and re.search(r"\.cu\b|cuda|nvcc|libcu", said)
        current = named_toolkit(self._trial)
        toolkits = list(self.toolkits((), other_than=current)) if blames_toolkit else []
        kinds = (
            [move for move in moves if any(self.run.after.value(one.name) != one.value for one in move.edits)]
            for moves in (*libraries, toolkits)
        )
        return [(move,) for moves in zip_longest(*kinds) for move in moves if move]

    def _switch(self, lead: Lead, for_error: bool) -> list[Move]:
        turns_off = is_boolean(lead.value) and not is_true(lead.value)
        if _EVADES_A_CHECK.search(lead.name) and not turns_off:
            return []
        if turns_off and for_error and lead.name in self._came_for:
            self.remarks.append(f"{lead.name} stays on, because this build was made for it")
            return []
        if os.path.isabs(lead.value):
            return [Move((Edit(lead.name, lead.value),))]
        if not is_boolean(lead.value):
            now = self.run.after.value(lead.name)
            return [
                Move((Edit(lead.name, lead.value),), SWITCH_OFF, (f"It changes {lead.name} from {now}." if now else ""))
            ]
        if not turns_off or not for_error:
            note = f"It turns {lead.name} off, which stood in the way." if turns_off else ""
            return [Move((Edit(lead.name, lead.value),), SWITCH_OFF if turns_off else SWITCH_ON, note)]
        note = f"It turns {lead.name} off, which was on by default and stopped the configure."
        return [Move((Edit(lead.name, lead.value),), GIVE_UP, note)] if lead.standing == "default" else []

    def _choices(self, plan: Leads, for_error: bool) -> Iterator[list[Move]]:
        """For each thing that the plan needs, the ways to get it."""
        bound: dict[str, list[Search]] = {}
        for lead in plan:
            if lead.kind == "set":
                yield self._switch(lead, for_error)
            elif lead.kind == "clear":
                yield ([Move((Edit(lead.name),), SWITCH_ON)] if lead.name in self.case.cache else [])
            elif lead.kind == "architectures":
                yield self.architectures(lead.name)
            elif lead.kind == "prefixes":
                yield self.given_prefixes()
            elif lead.search:
                is_file = lead.search.kind != "package" or not lead.search.variable
                library = library_in(*lead.search.names) if is_file and lead.search.kind != "pkg-config" else None
                bound.setdefault(library or f"package {lead.search.package}", []).append(lead.search)
        if any(lead.kind == "toolkit" for lead in plan):
            yield list(self.toolkits([lead.value for lead in plan if lead.kind == "toolkit" and lead.value]))
        for key, searches in bound.items():
            moves = self.gpu_library(key, searches) if key in LABELS else self.other_files(searches)
            yield list(islice(dict.fromkeys(moves), _MOST_CHOICES))

    def remedies(self, cause: Cause, for_error: bool) -> list[tuple[Move, ...]]:
        """Sets of moves that might each remove a cause, the most natural first."""
        found = [
            tuple(move for move in moves if move.edits)
            for plan in plans(cause)
            for moves in islice(product(*self._choices(plan, for_error)), _MOST_CHOICES)
        ]
        return sorted(filter(None, dict.fromkeys(found)), key=lambda moves: max(move.distance for move in moves))
