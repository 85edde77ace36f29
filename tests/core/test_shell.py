"""Quoting, proven with real shells."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from doctor.fix.shell import command_line, command_lines, quote

ECHO = [sys.executable, "-S", "-c", "import json, os, sys; print(json.dumps([os.environ['V'], *sys.argv[1:]]))"]
hostile = st.text(" '\"\\$`!*?~#;&|<>(){}[]%^=,.:@-\t\n\x1b\x9b\u202e\u2019\u201caé中", min_size=1, max_size=10)
words = st.lists(hostile.map("-DX={}".format) | hostile.filter(lambda word: word != "--%"), min_size=8, max_size=25)
seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None, phases=[Phase.generate])


def echoed(*argv):
    return json.loads(subprocess.run(argv, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
@seeded
@given(words, hostile)
def test_posix_shells_read_back_the_same_words(shell, arguments, value):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    command = "\n".join(command_lines([*ECHO, *arguments], {"V": value}, "fish" if shell == "fish" else "sh"))
    assert command.replace("\n", "").isprintable()
    assert echoed(shell, "-c", command) == [value, *arguments]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@seeded
@given(words, hostile)
def test_powershell_reads_back_the_same_words(tmp_path_factory, arguments, value):
    script = tmp_path_factory.mktemp("pwsh") / "command.ps1"
    script.write_text(command_line([*ECHO, *arguments], {"V": value}, "powershell"), encoding="utf-8-sig")
    assert echoed("pwsh", "-NoProfile", "-File", script) == [value, *arguments]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("-DA=C:/x", "-DA=C:/x"),
        ("-DA=C:/Program Files/x & y", '"-DA=C:/Program Files/x & y"'),
        ("a b\\", '"a b\\\\"'),
        ("%PATH%", '^"^%PATH^%^"'),
        ('a"&calc', '^"a\\^"^&calc^"'),
    ],
)
def test_cmd(word, quoted):
    assert quote(word, "cmd") == quoted
