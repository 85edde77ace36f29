"""Turns the leads of a cause into sets of moves."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, product, zip_longest

from doctor.cmake.cache import is_boolean, is_true
from doctor.cmake.driven import driven_by_pip
from doctor.facts.installs import named_toolkit
from doctor.facts.intent.environment import driven_by_setup_py
from doctor.facts.searches import NVCC_ENTRIES
from doctor.model.report import Edit
from doctor.replay.goals import candidates
from doctor.replay.proving.proof import Proof
from doctor.replay.slicing.cause import Cause, Lead, Leads, Search, plans, walk
from doctor.replay.slicing.names import library_in, subject
from doctor.replay.solving.installs import Installs
from doctor.replay.solving.move import EXACT, GIVE_UP, MAKESHIFT, SWITCH_OFF, SWITCH_ON, Move
from probes.catalog import CATALOG

_MOST_CHOICES = 3
_PYTHON_PACKAGE = re.compile(r"(?i)(?:BUILD|WITH|USE|ENABLE)_PYTHON(?:_\w*(?:BINDING|MODULE|PACKAGE)S?)?$")
_OTHER_API = re.compile(r"(?i)\b(?:OpenCL|Vulkan|SYCL|Metal|ROCm|HIP)\b")
_EVADES_A_CHECK = re.compile(r"SKIP|IGNORE|FORCE|ALLOW|UNSUPPORTED|UNSAFE|NO_\w*CHECK|DISABLE_\w*CHECK")


def _gpu_library_of(search: Search) -> str | None:
    """One that has to match the toolkit, where the search is for its header or one of its libraries."""
    is_file = search.kind in ("library", "path", "file") or not search.variable
    name = library_in(*search.names) or library_in(search.package) if is_file else None
    return name if name and CATALOG[name].needs_cuda else None


def _with_doubts(moves: Sequence[Move]) -> tuple[Move, ...]:
    """Of several options for one obstacle, one may imply another."""
    is_one_of_many = sum(move.is_option for move in moves) > 1
    return tuple(move._replace(doubtful=move.is_option and is_one_of_many) for move in moves if not move.is_empty)


def _effort(moves: Sequence[Move]) -> tuple[int, int]:
    return max(move.distance for move in moves), sum(move.is_option for move in moves)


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
        blames_toolkit = (
            proof.failed and self.run.after.found(*NVCC_ENTRIES) and re.search(r"\.cu\b|cuda|nvcc|libcu", said)
        )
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
            note = f"It changes {lead.name} from {now} to {lead.value}." if now else ""
            return [Move((Edit(lead.name, lead.value),), SWITCH_OFF if now else SWITCH_ON, note)]
        if not turns_off or not for_error:
            note = f"It turns {lead.name} off, because it conflicts with what you asked for." if turns_off else ""
            return [Move((Edit(lead.name, lead.value),), SWITCH_OFF if turns_off else SWITCH_ON, note)]
        note = f"It turns {lead.name} off, which was on by default and stopped the configure."
        return [Move((Edit(lead.name, lead.value),), GIVE_UP, note)] if lead.standing == "default" else []

    def _export(self, lead: Lead, for_error: bool) -> list[Move]:
        turns_on = is_true(lead.value)
        if (_EVADES_A_CHECK.search(lead.name) and turns_on) or (for_error and not turns_on):
            return []
        note = f"The project reads {lead.name} from the environment on every configure, so keep it that way."
        exports = ((lead.name, lead.value or None),)
        return [Move((), MAKESHIFT if turns_on else SWITCH_OFF, note, exports, is_option=True)]

    def _mistaken_for_cuda(self, cause: Cause) -> Iterator[tuple[Move, ...]]:
        """An option that only says GPU, and fails for want of OpenCL or the like, was turned on for CUDA's sake."""
        api = _OTHER_API.search(cause.text) if "cuda" in self.case.profile.with_parents(self.features) else None
        for lead in (node.lead for node in walk(cause) if api and "rocm" not in self.features):
            if api and lead and (lead.kind, lead.value) == ("set", "OFF") and subject(lead.name) == "GPU":
                note = f"It turns {lead.name} off: in this project that means {api[0]}, not CUDA."
                yield (Move((Edit(lead.name, "OFF"),), EXACT, note),)

    def _choices(self, plan: Leads, for_error: bool) -> Iterator[list[Move]]:
        """For each thing that the plan needs, the ways to get it."""
        bound: dict[str, list[Search]] = {}
        for lead in plan:
            if lead.kind == "set":
                yield [move._replace(is_option=True) for move in self._switch(lead, for_error)]
            elif lead.kind == "export":
                yield self._export(lead, for_error)
            elif lead.kind == "clear":
                yield ([Move((Edit(lead.name),), SWITCH_ON, is_option=True)] if lead.name in self.case.cache else [])
            elif lead.kind == "architectures":
                yield self.architectures(lead.name)
            elif lead.kind == "prefixes":
                yield self.given_prefixes()
            elif lead.kind == "host":
                yield list(self.host_compilers())
            elif lead.kind == "hip":
                yield list(self.hip_compilers())
            elif lead.kind == "cmake":
                yield self.newer_cmake(lead.value)
            elif lead.kind == "root" and lead.search:
                yield list(islice(self.package_roots(lead.name, lead.search), _MOST_CHOICES))
            elif lead.search and (lead.search.variable or _gpu_library_of(lead.search)):
                bound.setdefault(_gpu_library_of(lead.search) or f"package {lead.search.package}", []).append(
                    lead.search
                )
        if any(lead.kind == "toolkit" for lead in plan):
            yield list(self.toolkits([lead.value for lead in plan if lead.kind == "toolkit" and lead.value]))
        for key, searches in bound.items():
            moves = self.gpu_library(key, searches) if key in CATALOG else self.other_files(searches)
            yield list(islice(dict.fromkeys(moves), _MOST_CHOICES))

    def remedies(self, cause: Cause, for_error: bool) -> list[tuple[Move, ...]]:
        """Sets of moves that might each remove a cause, the most natural first."""
        found = [
            _with_doubts(moves)
            for plan in plans(cause)
            for moves in islice(product(*self._choices(plan, for_error)), _MOST_CHOICES)
        ]
        found = [*self._mistaken_for_cuda(cause), *found] if for_error else found
        return sorted(filter(None, dict.fromkeys(found)), key=_effort)

    def for_feature(self, feature: str, cause: Cause) -> list[tuple[Move, ...]]:
        """What the slice suggests, and then the options whose names or values mention the feature."""
        sliced = self.remedies(cause, False)
        is_searched = any(node.lead and node.lead.kind not in ("set", "export") for node in walk(cause))
        guesses = () if is_searched or self.case.profile.known else candidates(feature, self.run)
        guessed = [(Move((Edit(*goal),), SWITCH_ON, is_option=True),) for goal in guesses]
        taken = [move.edits for moves in sliced for move in moves]
        return [*sliced, *(moves for moves in guessed if moves[0].edits not in taken)]
