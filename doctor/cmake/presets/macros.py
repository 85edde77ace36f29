"""The macros in a preset's strings."""

import os
import re
import sys
from collections.abc import Mapping

_MACRO = re.compile(r"\$(env|penv|vendor|)\{([^}]*)\}")
_LONGEST = 2**17


class Unusable(Exception):
    """CMake does not offer this preset: a vendor's macro, an unknown one, or variables that refer to each other."""


def escape(text: str) -> str:
    return text.replace("$", "${dollar}")


class Macros:
    def __init__(
        self,
        source: str,
        file: str,
        shell: Mapping[str, str],
        name: str = "",
        generator: str = "",
        environment: Mapping[str, str] = {},
    ) -> None:
        """`environment` is the preset's own, not yet expanded."""
        system = {"win32": "Windows", "darwin": "Darwin"}.get(sys.platform, "Linux")
        self._plain = {
            "sourceDir": source,
            "sourceParentDir": os.path.dirname(source),
            "sourceDirName": os.path.basename(source),
            "fileDir": os.path.dirname(file),
            "presetName": name,
            "configurePresetName": name,
            "generator": generator,
            "hostSystemName": system,
            "dollar": "$",
            "pathListSep": os.pathsep,
        }
        self._shell = shell
        self._environment = environment
        self._expanded: dict[str, str | None] = {}

    def expand(self, text: str) -> str:
        expanded = _MACRO.sub(lambda macro: self._value(macro[1], macro[2]), text)
        if len(expanded) > _LONGEST:
            raise Unusable
        return expanded

    def _value(self, namespace: str, name: str) -> str:
        if namespace == "env" and name in self._environment:
            if name not in self._expanded:
                self._expanded[name] = None  # Meeting this again is a cycle.
                self._expanded[name] = self.expand(self._environment[name])
            value = self._expanded[name]
        elif namespace in ("env", "penv"):
            value = self._shell.get(name, "")
        else:
            value = None if namespace else self._plain.get(name)
        if value is None:
            raise Unusable
        return value
