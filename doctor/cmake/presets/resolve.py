"""Configure presets as CMake applies them: inherited, and with their macros expanded."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from doctor.cmake.presets.condition import holds
from doctor.cmake.presets.files import BrokenPresets, Definition, definitions, read_files
from doctor.cmake.presets.json_lines import key_lines
from doctor.cmake.presets.macros import Macros, Unusable

_Key = tuple[str, ...]
_Fields = dict[_Key, tuple[Any, Definition]]
"""Each value with the preset that wrote it. A variable's key has its table in front."""

_TABLES = ("cacheVariables", "environment")
_INHERITED = ("generator", "binaryDir", "toolchainFile", "installDir", "condition")
_AS_VARIABLES = {"toolchainFile": "CMAKE_TOOLCHAIN_FILE", "installDir": "CMAKE_INSTALL_PREFIX"}
_DEEPEST = 100


class Setting(NamedTuple):
    value: str
    written_by: Definition
    key: _Key
    changes_when_inherited: bool
    """It has a macro for the name or the file of the preset in use."""

    @property
    def line(self) -> int | None:
        file, position, _ = self.written_by
        return key_lines(file.text).get(("configurePresets", position, *self.key))


class Preset(NamedTuple):
    name: str
    generator: str
    binary_dir: str | None
    variables: Mapping[str, Setting]
    environment: Mapping[str, Setting]
    version: int
    """Of the newest file format among the tree's presets."""

    @property
    def env(self) -> dict[str, str]:
        return {name: setting.value for name, setting in self.environment.items()}


def _inherit(name: str, known: Mapping[str, Definition], done: dict[str, _Fields], heirs: tuple[str, ...]) -> _Fields:
    if name in done:
        return done[name]
    own = known[name]
    fields: _Fields = {}
    parents = own.fields.get("inherits") or []
    for parent in reversed([parents] if isinstance(parents, str) else parents):
        if not isinstance(parent, str) or parent not in known:
            raise BrokenPresets(own.file.path, f'has "{name}" inherit from "{parent}", which is not defined')
        if parent in (name, *heirs) or len(heirs) > _DEEPEST:
            raise BrokenPresets(own.file.path, f'has "{name}" inherit from itself, directly or through others')
        fields |= _inherit(parent, known, done, (*heirs, name))
    fields |= {(key,): (own.fields[key], own) for key in _INHERITED if own.fields.get(key) not in (None, "")}
    for table in _TABLES:
        fields |= {(table, key): (value, own) for key, value in (own.fields.get(table) or {}).items()}
    done[name] = fields
    return fields


def _text(value: Any) -> str:
    value = value.get("value", "") if isinstance(value, dict) else value
    return str(value).upper() if isinstance(value, bool) else str(value)


def _expand(own: Definition, fields: _Fields, source: str, shell: Mapping[str, str], version: int) -> Preset:
    name = own.fields["name"]
    texts = {key: _text(value) for key, (value, _) in fields.items() if value is not None and key != ("condition",)}
    environment = {key[1]: text for key, text in texts.items() if key[0] == "environment"}
    if any("=" in key or "\0" in key + text for key, text in environment.items()):
        raise Unusable
    generator = texts.get(("generator",), "")
    macros = Macros(source, own.file.path, shell, name, generator, environment)
    if not holds(fields.get(("condition",), (True, own))[0], macros.expand):
        raise Unusable

    def setting(key: _Key) -> Setting:
        text, writer = texts[key], fields[key][1]
        # Before version 12, an inherited ${fileDir} is the directory of the heir's file.
        if writer.file.content["version"] >= 12:
            text = text.replace("${fileDir}", os.path.dirname(writer.file.path))
        names_heir = any(macro in text for macro in ("${presetName}", "${configurePresetName}", "${fileDir}"))
        return Setting(macros.expand(text), writer, key, names_heir)

    variables = {variable: setting((key,)) for key, variable in _AS_VARIABLES.items() if (key,) in texts}
    variables = {key[1]: setting(key) for key in texts if key[0] == "cacheVariables"} | variables
    directory = os.path.join(source, setting(("binaryDir",)).value) if ("binaryDir",) in texts else None
    settings = {variable: setting(("environment", variable)) for variable in environment}
    return Preset(name, generator, directory and os.path.normpath(directory), variables, settings, version)


def usable_presets(source: str, shell: Mapping[str, str]) -> Iterator[Preset]:
    """Those that `cmake --list-presets` shows."""
    files = read_files(source, shell)
    version = max((file.content["version"] for file in files), default=1)
    known = definitions(files)
    done: dict[str, _Fields] = {}
    for name, definition in known.items():
        fields = _inherit(name, known, done, ())
        if not definition.fields.get("hidden"):
            with suppress(Unusable, RecursionError):
                yield _expand(definition, fields, source, shell, version)
