"""How a finding id is declared."""

from typing import Literal

Lead = Literal["architectures", "toolkit"]
DECLARED: "dict[str, FindingType]" = {}


class FindingType(str):
    """The id itself, with what is true of every finding that has it."""

    topic: "Topic"
    meaning: str
    fix: str
    cured_by_rerun: bool
    """A configure without any new argument can be the whole fix."""
    explains_all: bool
    """Any other error may be shown as following from it."""
    about_entries: bool
    """The cache's entries are at fault, and not an install."""
    final: bool
    """Where it has no command, `fix` will not find one either."""
    lead: Lead | None
    """What replay should try to change."""


class Topic(str):
    """A heading on the page of findings."""

    def declare(
        self,
        name: str,
        meaning: str,
        fix: str,
        *,
        cured_by_rerun: bool = False,
        explains_all: bool = False,
        about_entries: bool = False,
        final: bool = False,
        lead: Lead | None = None,
    ) -> FindingType:
        assert name not in DECLARED, name
        declared = DECLARED[name] = FindingType(name)
        declared.topic, declared.meaning, declared.fix, declared.lead = self, meaning, fix, lead
        declared.cured_by_rerun, declared.explains_all = cured_by_rerun, explains_all
        declared.about_entries, declared.final = about_entries, final
        return declared
