import json
from pathlib import Path

import pytest

from tests.support.workstation import REPOSITORY, SCHEMA
from tools.generate import FILES


@pytest.mark.parametrize("file", FILES)
def test_a_generated_file_is_current(file):
    assert (REPOSITORY / file).read_text(encoding="utf-8") == FILES[file](), "run `python -m tools.generate`"


def test_the_schema_keeps_every_released_definition_and_required_field():
    released = json.loads(Path(__file__).with_name("released_schema.json").read_text())
    for name, definition in released["$defs"].items():
        assert set(definition["required"]) <= set(SCHEMA["$defs"][name]["required"])
