"""The targets of a build and how they depend on each other, from CMake's file API."""

import glob
import json
import os
from typing import Any, NamedTuple

_API = ".cmake/api/v1"


class Unit(NamedTuple):
    name: str
    type: str
    sources: frozenset[str]
    generated: frozenset[str]
    """Those of its sources that the build makes."""
    artifacts: tuple[str, ...]
    dependencies: tuple[str, ...]


def query_file(build_dir: str) -> str:
    return os.path.join(build_dir, _API, "query/client-cmake-doctor/codemodel-v2")


def ask(build_dir: str) -> None:
    """The next configure answers."""
    os.makedirs(os.path.dirname(query := query_file(build_dir)), exist_ok=True)
    with open(query, "wb"):
        pass


def _load(*parts: str) -> Any:
    with open(os.path.join(*parts), encoding="utf-8", errors="surrogateescape") as stream:
        return json.load(stream)


def read_codemodel(build_dir: str) -> dict[str, Unit] | None:
    """None where CMake gave no answer, as before 3.14."""
    replies = os.path.join(build_dir, _API, "reply")
    index = max(glob.glob("index-*.json", root_dir=replies), default=None)
    objects = _load(replies, index)["objects"] if index else []
    model = next((_load(replies, one["jsonFile"]) for one in objects if one["kind"] == "codemodel"), None)
    if model is None:
        return None
    listed = model["configurations"][0]["targets"]
    names = {target["id"]: target["name"] for target in listed}
    units = {}
    for target in (_load(replies, one["jsonFile"]) for one in listed):
        sources = {
            os.path.normpath(os.path.join(model["paths"]["source"], one["path"])): one.get("isGenerated")
            for one in target.get("sources", ())
        }
        units[target["name"]] = Unit(
            target["name"],
            target["type"],
            frozenset(sources),
            frozenset(filter(sources.get, sources)),
            tuple(os.path.normpath(os.path.join(build_dir, one["path"])) for one in target.get("artifacts", ())),
            tuple(names[one["id"]] for one in target.get("dependencies", ()) if one["id"] in names),
        )
    return units
