import pytest

from doctor.diagnosis.examine import examine
from doctor.facts.case import open_case
from doctor.model.report import Step
from doctor.model.request import Request
from doctor.replay import repair
from doctor.replay.clock import Clock
from doctor.replay.session import open_replay
from doctor.replay.slicing.verdict import Goal
from doctor.replay.solving.attempt import Attempt
from doctor.replay.solving.solver import Solver
from tests.replay.bench import says
from tests.support.installs import write

GENERATORS = ["Ninja", "Unix Makefiles"]
GENERATED_HEADER = """add_custom_command(OUTPUT made.h DEPENDS made.in
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.in made.h)
target_sources(w PRIVATE made.h)
target_include_directories(w PRIVATE ${CMAKE_BINARY_DIR})"""


def c_project(bench, text, files, generator="Ninja"):
    bench.source = bench.home / "my project"
    bench.check_out("patterns")
    head = 'cmake_minimum_required(VERSION 3.18)\nproject(p C)\noption(USE_X "" OFF)\nadd_library(w w.c)\n'
    for name, content in {"CMakeLists.txt": f"{head}{text}\n", "w.c": "int w;\n", **files}.items():
        write(bench.source / name, content)
    bench.configure("-G", generator)


def checks(bench):
    fix = bench.ask("fix", "--want", "USE_X", "--verify", status=0)["fix"]
    return fix["verified"], {check["what"]: check["result"] for check in fix["checks"]}


@pytest.mark.parametrize("generator", GENERATORS)
def test_added_and_changed_files_are_compiled_and_the_program_linked(sandboxed, generator):
    text = f"""{GENERATED_HEADER}
    target_sources(w PRIVATE changed.c)
    add_executable(tool tool.c)
    target_link_libraries(tool w m)
    add_executable(extra EXCLUDE_FROM_ALL broken.c)
    if(USE_X)
      target_sources(w PRIVATE added.c)
      add_compile_definitions(X="a b")
    endif()"""
    files = {
        "made.in": "typedef int made;\n",
        "added.c": '#include "made.h"\nmade added;\n',
        "changed.c": "#ifdef X\nconst char *x = X;\n#endif\n",
        "broken.c": "#ifdef X\n?\n#endif\n",
        "tool.c": "extern int w;\nint main(void) { return w; }\n",
    }
    c_project(sandboxed, text, files, generator)
    names = ("compile added.c", "compile changed.c", "link a small file with the link line of tool")
    assert checks(sandboxed) == (True, dict.fromkeys(names, "passed"))


def test_an_added_file_that_does_not_compile_shows_the_error(bench):
    c_project(bench, "if(USE_X)\ntarget_sources(w PRIVATE x.c)\nendif()", {"x.c": "#include <absent.h>\n"})
    says(bench.ask("fix", "--want", "USE_X", "--verify", status=1), "fails to compile x.c", "absent.h")


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("target_compile_options(w PRIVATE -fno-such-option)", "-fno-such-option"),
        ("add_executable(tool w.c)\ntarget_link_libraries(tool w no_such_library)", "-lno_such_library"),
    ],
)
def test_a_build_that_looks_healthy_is_tried(bench, line, phrase):
    c_project(bench, line, {})
    says(bench.ask("fix", "--verify", status=1), phrase)


def test_a_stale_generated_header_is_made_again(bench):
    c_project(bench, GENERATED_HEADER, {"made.in": "", "w.c": '#include "made.h"\n'})
    write(bench.build / "made.h", "#error made by an older tool\n")
    assert bench.ask("fix", "--verify", status=0)["fix"] is None


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_small_file_stands_in_where_the_generator_must_be_built_first(bench, generator):
    text = """add_executable(maker maker.c)
    add_custom_command(OUTPUT made.h COMMAND maker DEPENDS maker)
    if(USE_X)
      target_sources(w PRIVATE made.h x.c)
      target_compile_options(w PRIVATE -Werror -Wmissing-prototypes)
    endif()"""
    c_project(bench, text, {"maker.c": "int main(void) {}\n", "x.c": '#include "made.h"\n'}, generator)
    assert checks(bench) == (True, {"compile a small file with the command of x.c": "passed"})


@pytest.mark.parametrize("generator", [*GENERATORS, "Ninja Multi-Config"])
def test_what_concerns_the_projects_own_objects_does_not_fail_the_link(bench, generator):
    text = """add_library(part OBJECT part.c)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    add_library(whole SHARED whole.c $<TARGET_OBJECTS:part>)
    target_link_libraries(whole -Wl,--whole-archive w -Wl,--no-whole-archive)
    file(WRITE ${CMAKE_BINARY_DIR}/whole.map "{ global: whole; local: *; };")
    target_link_options(whole PRIVATE "SHELL:-Wl,--version-script whole.map" -Wl,--require-defined=whole)
    if(USE_X)
      target_link_libraries(whole m)
    endif()"""
    c_project(bench, text, {"part.c": "int part;\n", "whole.c": "int whole;\n"}, generator)
    names = ("compile whole.c", "link a small file with the link line of whole")
    assert checks(bench) == (True, dict.fromkeys(names, "passed"))


def test_a_header_that_another_step_may_make_is_neither_passed_nor_failed(bench):
    text = "add_custom_target(step)\nadd_dependencies(w step)\nif(USE_X)\ntarget_sources(w PRIVATE x.c)\nendif()"
    c_project(bench, text, {"x.c": '#include "later.h"\n'})
    assert checks(bench) == (None, {"compile x.c": "skipped"})


def test_a_required_patch_is_made_in_the_sandbox_only(sandboxed, monkeypatch):
    c_project(sandboxed, "if(USE_X)\ntarget_sources(w PRIVATE x.c)\nendif()", {"x.c": "broken\n"})
    step = Step("patch", f"printf 'int x;' > '{sandboxed.source}/x.c'", "it is broken")
    monkeypatch.setattr(repair, "examined", lambda case: (case, examine(case)._replace(preparations=(step,))))
    before = sandboxed.snapshot()
    case = open_case(Request(str(sandboxed.build), ("USE_X",), env=sandboxed.env))
    report = repair.repair(case, Clock(600), must_verify=True).report
    assert (report.fix.verified, report.preparations) == (True, (step,))
    assert sandboxed.snapshot() == before


def test_shortening_the_command_compiles_nothing_again(bench):
    text = """option(A "" OFF)
    option(B "" OFF)
    if(B)
      set(A ON)
    endif()
    if(NOT (A AND B))
      set(USE_X OFF)
    endif()"""
    c_project(bench, text, {})
    case = open_case(Request(str(bench.build), ("USE_X",), env=bench.env))
    with open_replay(case.build, case.env, Clock(600)) as replay:
        replay.asks_file_api = True
        outcome = Solver(replay, case).solve([Attempt(case, (Goal("USE_X"),))])
    assert [edit.name for edit in outcome.path[-1].attempt.edits] == ["USE_X", "B"]
    assert [len(checks) for digest, checks in replay.checked.items() if digest] == [1]
