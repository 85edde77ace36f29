"""The trace has no values and no outcomes, so they are worked out again. Real CMake says whether rightly."""

import json
import random
import re
from contextlib import contextmanager

import pytest

from doctor.cmake.locate import locate
from doctor.cmake.trace import Trace
from doctor.fix.command import make_fix
from doctor.replay.clock import Clock
from doctor.replay.session import open_replay
from doctor.replay.slicing.slicer import Slicer
from tests.support.installs import write

WRITES = [
    *("set({name} {value})", "set({name} {value})", "unset({name})", "set({name} {value} PARENT_SCOPE)"),
    *('set({name} {value} CACHE STRING "")', 'set({name} {value} CACHE STRING "" FORCE)', "unset({name} CACHE)"),
    *('set({name} {value} CACHE INTERNAL "")', 'option({name} "" ON)'),
]
OPERANDS = ["A", "B", "UNSET", "0", "ON", '"A"', "${A}", "DEFINED B", "N LESS 3", 'S STREQUAL "x"', "S MATCHES ^y"]


@contextmanager
def traced(bench):
    build = locate(str(bench.build))[0]
    with open_replay(build, bench.env, Clock(600)) as replay:
        yield Slicer(replay.trace(make_fix(build, (), bench.env)))


def random_program(generator, bench, name, depth=0):
    lines = []
    for step in range(generator.randint(1, 4)):
        inner, kind = f"{name}_{depth}_{generator.getrandbits(32)}", generator.random()
        if depth < 2 and kind < 0.35:
            body = random_program(generator, bench, name, depth + 1)
            if kind < 0.1:
                write(bench.source / inner / "CMakeLists.txt", body)
                lines.append(f"add_subdirectory(${{CMAKE_SOURCE_DIR}}/{inner} {inner})")
            else:
                word = "function" if kind < 0.27 else "macro"
                lines.append(f"{word}({inner})\n{body}\nend{word}()\n{inner}()")
        else:
            lines.append(generator.choice(WRITES).format(name=name, value=f"v{depth}{step}"))
        lines.append(f'message(TRACE {name} "${{{name}}}")')
    return "\n".join(lines)


def scoped_project(bench, policies):
    generator = random.Random(2)
    programs = [random_program(generator, bench, f"V{number}") for number in range(120)]
    bench.project(f"cmake_policy(VERSION {policies})\n" + "\n".join(programs), "-Wno-dev", "-Wno-deprecated")


@pytest.mark.parametrize("policies", ["3.10", "3.16", "3.22"])
def test_values_through_scopes_and_the_cache(bench, policies):
    scoped_project(bench, policies)
    with traced(bench) as slicer:
        run, variables = slicer.run, slicer.variables
        readings = [event for event in run.events_of("message") if run.first(event) == "TRACE"]
        assert len(readings) > 500
        for event in readings:
            _, name, value = run.args(event)
            assert variables.lookup(name, variables.moment(event)).value == value, run.sites[event]


def test_callers_without_the_global_frames_of_newer_cmakes(bench):
    scoped_project(bench, "3.16")
    new, old = bench.home / "new.json", bench.home / "old.json"
    bench.configure("--trace-expand", "--trace-format=json-v1", f"--trace-redirect={new}")
    old.write_text(re.sub(r'"global_frame":\d+,', "", new.read_text()))
    assert "global_frame" in json.loads(new.read_text().splitlines()[1])
    traces = [Trace(str(path)) for path in (new, old)]
    for trace in traces:
        while trace.read_more():
            pass
        trace.close()
    assert traces[0].callers == traces[1].callers


def random_condition(generator, depth=0):
    parts = []
    for _ in range(generator.randint(1, 5 - depth)):
        nested = depth < 2 and generator.random() < 0.2
        operand = f"({random_condition(generator, depth + 1)})" if nested else generator.choice(OPERANDS)
        parts += ["NOT " * (generator.random() < 0.3) + operand, generator.choice(["AND", "OR"])]
    return " ".join(parts[:-1])


def test_conditions_come_out_as_in_cmake(bench):
    generator = random.Random(3)
    tests = (f"if({random_condition(generator)})\nset(X 1)\nendif()" for _ in range(400))
    bench.project("set(A ON)\nset(B lib-NOTFOUND)\nset(N 2)\nset(S x)\n" + "\n".join(tests))
    with traced(bench) as slicer:
        run, conditions = slicer.run, slicer.conditions
        events = [event for event in run.events_of("if") if run.sites[event].file.endswith("CMakeLists.txt")]
        outcomes = [conditions.outcome(conditions.of_event(e), slicer.variables.moment(e)) for e in events]
        assert [
            run.args(e) for e, outcome in zip(events, outcomes, strict=True) if outcome not in (None, run.held(e))
        ] == []
        assert outcomes.count(None) < len(events) / 4
