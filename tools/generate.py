"""Writes the files that are derived from the code: python -m tools.generate"""

import inspect
import json
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doctor.model import results
from tools import findings_page

ROOT = Path(__file__).resolve().parents[1]
_SCALARS = {str: "string", int: "integer", bool: "boolean", type(None): "null"}
_COMMANDS = {
    results.Diagnosis: "diagnosis",
    results.Why: "why",
    results.Diff: "diff",
    results.Inventory: "probe",
    results.Explanation: "explain",
}


def _schema_of(kind: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _schema_of(arguments[0], definitions) | dict(arguments[1])
    if origin is typing.Literal:
        return {"enum": list(arguments)}
    if origin in (types.UnionType, typing.Union):
        if all(one in _SCALARS for one in arguments):
            return {"type": [_SCALARS[one] for one in arguments]}
        return {"anyOf": [_schema_of(one, definitions) for one in arguments]}
    if origin is list:
        return {"type": "array", "items": _schema_of(arguments[0], definitions)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema_of(arguments[1], definitions)}
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    name = _COMMANDS.get(kind) or kind.__name__[0].lower() + kind.__name__[1:]
    if name not in definitions:
        fields = typing.get_type_hints(kind, include_extras=True)
        definitions[name] = {"description": inspect.cleandoc(kind.__doc__)} if kind.__doc__ else {}
        definitions[name] |= {"type": "object", "required": [key for key in fields if key in kind.__required_keys__]}
        definitions[name]["properties"] = {key: _schema_of(value, definitions) for key, value in fields.items()}
    return {"$ref": f"#/$defs/{name}"}


def schema() -> str:
    definitions: dict[str, Any] = {}
    document = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cmake-doctor --json",
        "description": "Later releases may add fields; they never remove or change one.",
        "anyOf": [_schema_of(kind, definitions) for kind in _COMMANDS],
        "$defs": definitions,
    }
    return json.dumps(document, indent=2) + "\n"


FILES: dict[str, Callable[[], str]] = {
    "doctor/schema.json": schema,
    "docs/findings.md": findings_page.page,
}

if __name__ == "__main__":
    for file, make in FILES.items():
        (ROOT / file).write_text(make(), encoding="utf-8")
