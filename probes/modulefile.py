"""The prefix that a Tcl or Lua module file sets, as far as plain assignments tell. The file is never run."""

import os
import re
from collections.abc import Mapping

from probes.catalog import CATALOG
from probes.files import absolute
from probes.layouts import prefix_of

_TCL = r"(?m)^[ \t]*(set|setenv|prepend-path|append-path)[ \t]+(?:-\S+[ \t]+(?:\W+[ \t]+)?)?(\w+)[ \t]+(.+)"
_LUA = r"""(?m)^[ \t]*(?:(?:local[ \t]+)?(\w+)[ \t]*=(.+)|(?:setenv|(?:pre|ap)pend_path)[({]\s*["'](\w+)["']\s*,(.+))"""
_LUA_TOKEN = r""""[^"]*"|'[^']*'|--.*|os\.getenv\([^)]*\)|\w+\(\)|pathJoin\(|\w+|\.\.|\S"""
# Stands for a value that only running the file would give.
_UNKNOWN = "\0"
_MAX_VALUE = 4096


def prefix_set_by(text: str, module: str, component: str, env: Mapping[str, str]) -> str | None:
    exported = _run_tcl(text, env) if text.startswith("#%Module") else _run_lua(text, module, env)
    word = component.upper()
    roots = (f"EBROOT{word}", *(f"{word}_{end}" for end in ("HOME", "ROOT", "PATH", "DIR", "ROOT_DIR", "INSTALL_PATH")))
    paths = ("LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH") if component in CATALOG else ("PATH",)
    for variable in (*roots, "CMAKE_PREFIX_PATH", *paths):
        values = [value.partition(":")[0] for name, value in exported if name == variable]
        prefixes = [prefix_of(absolute(value)) for value in values if _UNKNOWN not in value and os.path.isabs(value)]
        # Several roots are the branches of a condition. A search path also lists directories inside the prefix.
        shortest = min(prefixes, key=len, default=None)
        if values and (len(prefixes) < len(values) or not all(f"{p}/".startswith(f"{shortest}/") for p in prefixes)):
            continue
        if shortest:
            return shortest
    return None


def _run_tcl(text: str, env: Mapping[str, str]) -> list[tuple[str, str]]:
    variables: dict[str, str] = {}
    environment, exported = dict(env), []

    def substitute(match: re.Match[str]) -> str:
        return environment.get(match[1], _UNKNOWN) if match[1] else variables.get(match[2] or match[3], _UNKNOWN)

    for command, name, rest in re.findall(_TCL, text):
        word = re.match(r'"([^"]*)"|\{([^}]*)\}|[^\s;]*', rest)
        assert word
        value = re.sub(r"\$(?:(?:::)?env\((\w+)\)|\{(\w+)\}|(\w+))", substitute, word[1] or word[2] or word[0])
        value = _UNKNOWN if "[" in value or len(value) > _MAX_VALUE else value
        if command == "set":
            variables[name] = value if variables.get(name, value) == value else _UNKNOWN
        else:
            exported.append((name, value))
            environment[name] = value
    return exported


def _run_lua(text: str, module: str, env: Mapping[str, str]) -> list[tuple[str, str]]:
    name, _, version = module.rpartition("/")
    variables = {"myModuleName()": name, "myModuleVersion()": version, "myModuleFullName()": module}
    exported = []
    for local, assigned, variable, arguments in re.findall(_LUA, text):
        value = _lua_value(assigned or arguments, variables, env)
        if local:
            variables[local] = value if variables.get(local, value) == value else _UNKNOWN
        else:
            exported.append((variable, value))
    return exported


def _lua_value(expression: str, variables: Mapping[str, str], env: Mapping[str, str]) -> str:
    """Strings and variables, joined by `..` or pathJoin."""
    value, depth = "", 0
    for token in re.findall(_LUA_TOKEN, expression):
        if token.startswith("--") or (token in (",", ")", "}", ";") and not depth):
            break
        if token[0] in "\"'":
            value += token[1:-1]
        elif token.startswith("os.getenv("):
            value += env.get(token[10:].strip("\"') "), _UNKNOWN)
        elif token in ("pathJoin(", ")"):
            depth += -1 if token == ")" else 1
        elif token != "..":
            value += "/" if token == "," else variables.get(token, _UNKNOWN)
        if len(value) > _MAX_VALUE:
            return _UNKNOWN
    return value
