import json
import random
import subprocess

import pytest

from doctor.cmake.listfile import parse_listfile
from doctor.cmake.outline import Outline
from doctor.fix.command import wheel_cmake

PIECES = [
    *(" ", " ", " ", "\n", "\t", "\r\n", "a", "b1", "=", ";", "[", "]", "[[", "]]", "[=[", "]=]", '"', '"', "(", ")"),
    *("#", "#[[", "\\ ", '\\"', "\\\\", "\\(", "\\#", "\\\n", "$", "$(x)", "${x}", "{", "}", "@", "é", "'", '"a b"'),
]


def as_cmake_reads_it(text, directory):
    """Each call of f with its line and arguments; None when CMake refuses the text."""
    (directory / "script.cmake").write_bytes(text.encode())
    tracing = ["--trace-format=json-v1", "--trace-redirect=trace", "-P", "script.cmake"]
    if subprocess.run([wheel_cmake(), *tracing], cwd=directory, capture_output=True).returncode:
        return None
    events = map(json.loads, (directory / "trace").read_text().splitlines()[1:])
    return [(event["line"], event["args"]) for event in events if event["cmd"] == "f"]


def agrees_with_cmake(arguments, directory):
    text = f"macro(f)\nendmacro()\nf({arguments})\nf(last)\n"
    expected = as_cmake_reads_it(text, directory)
    found = [(command.line, command.words) for command in parse_listfile(text) if command.name == "f"]
    assert expected in (None, found), repr(arguments)
    return expected is not None


def random_arguments(generator):
    return "".join(generator.choices(PIECES, k=generator.randint(0, 9)))


def test_random_arguments_are_read_as_cmake_reads_them(tmp_path):
    generator = random.Random(1)
    assert sum(agrees_with_cmake(random_arguments(generator), tmp_path) for _ in range(250)) > 60


@pytest.mark.parametrize(
    "arguments",
    ['-DA="b c" d', 'a"b"c', '"a""b"', "a#[[x]] b", "[=[\na]]]=]", '"a\\\nb"', '"a\\\\\nb"', "((a) b)", "a$(b)c"],
)
def test_corners(arguments, tmp_path):
    assert agrees_with_cmake(arguments, tmp_path)


@pytest.mark.parametrize(
    "text", ["if(a) f()", "f(", 'f("', "f([[", ")", "f(a\\", "#[[", "\0", "endif()\nelse()\nendfunction()"]
)
def test_broken_text_gives_what_came_before(text):
    outline = Outline(f"g(a)\n{text}")
    assert outline.commands[0].words == ["a"]
    for command in outline.commands:
        outline.enclosing(command), outline.body(command), outline.after_block(command)


def test_a_comment_that_never_closes_ends_the_file():
    assert [command.name for command in parse_listfile("f()\n" + "#[[\ng()\n" * 30_000)] == ["f"]


def test_blocks():
    outline = Outline("IF(a)\n f()\nelseif(b)\n foreach(x)\n  g()\n endforeach()\nelse()\nendif()\nh()\n")
    assert [owner.name for owner in outline.enclosing(outline.at[5])] == ["foreach", "elseif"]
    assert [clause.line for clause in outline.clauses(outline.at[3])] == [1, 3, 7]
    assert [command.name for command in outline.body(outline.at[1])] == ["f"]
    assert [command.name for command in outline.after_block(outline.at[1])] == ["h"]
