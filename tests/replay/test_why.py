import os
import shutil
from pathlib import Path

import pytest

from tests.replay.bench import Bench, says, texts
from tests.support.installs import link
from tests.support.workstation import ids, validate

# The flag, its value in the cache and in effect, and what the chain says, from the flag down to the root.
CHAINS = [
    ("USE_SILENT", "ON", "OFF", ["if(USE_PARENT AND USE_SILENT) is false with USE_PARENT=OFF", "USE_PARENT is OFF"]),
    ("USE_LOUD", "OFF", "OFF", ["its default", "the configure fails", "USE_LOUD needs", "USE_PARENT is OFF"]),
    ("USE_DEPENDENT", None, "OFF", ["an option only if USE_PARENT AND NOT WIN32", "USE_PARENT is OFF", "it is ON"]),
    ("USE_GATED", None, "OFF", ["the condition USE_PARENT is false", "USE_PARENT is OFF"]),
    ("USE_ALPHA", "OFF", "OFF", ["still OFF", "plain variable", "Alpha is not found", "the library alpha"]),
    ("USE_FROZEN", "OFF", "OFF", ["its default as computed", "ALPHA_READY is not set", "USE_ALPHA is OFF"]),
    ("USE_BETA", "OFF", "OFF", ["an earlier run wrote it", "still OFF", "forced to OFF", "no BetaConfig.cmake"]),
    ("gamma", "ON", "OFF", ["GAMMA_LIBRARY keeps a NOTFOUND", "the library gamma"]),
    ("USE_DELTA", "OFF", "OFF", ["Delta is missing", "delta_static", "DELTA_SHARED is OFF"]),
    ("USE_WINDOWS_ONLY", "ON", "OFF", ["plain variable", "if(NOT WIN32) is true"]),
    ("OLD_PARENT", None, "OFF", ["is now called USE_PARENT"]),
    ("BUILD_TOOL", "ON", "OFF", ['if(NOT BACKEND STREQUAL "fast") is true with BACKEND=plain', "BACKEND is plain"]),
]


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("patterns"))
    bench.check_out("patterns")
    bench.configure()
    return bench


@pytest.mark.parametrize(("flag", "cached", "effective", "phrases"), CHAINS, ids=[chain[0] for chain in CHAINS])
def test_chain_reaches_the_root(patterns, flag, cached, effective, phrases):
    report = patterns.why(flag)
    assert report["flag"] == {"name": flag, "cached": cached, "effective": effective}
    says(report, *phrases)
    assert not any(finding["notes"] for finding in report["findings"])


def test_each_cause_points_at_its_line(patterns):
    condition = patterns.why("USE_SILENT")["findings"][0]["chain"][0]["causes"][0]
    lines = (patterns.source / condition["file"]).read_text().splitlines()
    assert lines[condition["line"] - 1] == "if(USE_PARENT AND USE_SILENT)"
    assert lines[condition["causes"][0]["line"] - 1].startswith("option(USE_PARENT")


def test_a_trail_that_ends_early_says_so(patterns):
    report = patterns.why("USE_SCRIPTED")
    says(report, "SCRIPT_STATUS comes from execute_process")
    assert "incomplete" in report["findings"][0]["notes"][0]


def test_a_flag_that_is_as_wanted(patterns):
    report = patterns.why("USE_PARENT=OFF", status=0)
    assert not ids(report)
    validate(report, "diagnosis")


def test_an_unknown_flag_gets_the_nearest(patterns):
    report = patterns.why("WITH_ALPHA")
    assert ids(report) == ["flag-unknown"]
    assert "are USE_ALPHA" in report["findings"][0]["help"]


def test_the_tree_as_text_and_markdown(patterns):
    done = patterns.doctor("why", "USE_SILENT", patterns.build)
    assert "\n        `- USE_PARENT is OFF, its default (CMakeLists.txt:10)\n" in done.stdout
    assert "own CMake code in a sandbox" in done.stderr
    markdown = patterns.doctor("why", "USE_SILENT", patterns.build, "--markdown").stdout
    assert "```text" in markdown
    assert str(patterns.home) not in markdown


def test_a_hint_that_the_first_run_froze(bench):
    bench.check_out("patterns")
    bench.configure("-DUSE_ALPHA=ON")
    bench.env["ALPHA_HOME"] = str(bench.install("alpha"))
    says(bench.why("USE_ALPHA"), "Alpha_HOME is empty in the cache, although the environment has ALPHA_HOME=")


def test_a_default_that_the_first_run_froze(bench):
    bench.check_out("patterns")
    bench.configure()
    bench.configure("-DUSE_ALPHA=ON", f"-DAlpha_HOME={bench.install('alpha')}")
    says(bench.why("USE_FROZEN"), "its default here is ON", "the first run computed another", "it is ON")


def test_a_configure_that_stops_before_the_flag(bench):
    bench.project('option(STRICT "" ON)\nif(STRICT)\nmessage(FATAL_ERROR stop)\nendif()\noption(LATE "" ON)', ok=False)
    report = bench.why("LATE")
    assert report["flag"]["effective"] is None
    says(report, "LATE is undecided", "error: stop", "if(STRICT) is true")


def test_a_cache_from_elsewhere_is_not_replayed(bench):
    bench.project('option(A "" OFF)')
    copy = bench.home / "sent.txt"
    copy.write_text((bench.build / "CMakeCache.txt").read_text().replace(str(bench.build), "/elsewhere"))
    done = bench.doctor("why", "A", copy)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("arguments", [["a b"], ["A", "--timeout", "0"], ["A", "--json", "--markdown"], [""]])
def test_bad_input_gets_one_sentence(patterns, arguments):
    done = patterns.doctor("why", *arguments, patterns.build)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def _other_cmakes():
    lab = sorted(Path(os.environ["LAB"]).glob("tools/cmake-*/bin/cmake")) if os.environ.get("LAB") else []
    return [*lab, *map(Path, filter(None, [shutil.which("cmake", path="/usr/bin")]))] if lab else []


@pytest.mark.slow
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("cmake", _other_cmakes(), ids=lambda path: path.parts[-3])
def test_every_chain_with_other_cmakes(sandboxed, cmake, generator):
    link(sandboxed.bin / "cmake", cmake)
    sandboxed.check_out("patterns")
    sandboxed.configure("-G", generator)
    for flag, _, effective, phrases in CHAINS:
        report = sandboxed.why(flag)
        assert report["flag"]["effective"] == effective
        says(report, *phrases)


def test_a_flag_that_is_reset_after_it_has_acted(bench):
    bench.project('option(TESTS "" ON)\nif(TESTS)\nadd_custom_target(check)\nendif()\nset(TESTS OFF)')
    says(bench.why("TESTS", status=0), "which runs add_custom_target(check)", "only afterwards")


def test_a_value_from_the_environment(bench):
    bench.env["SITE_FAST"] = "OFF"
    bench.project("set(FAST $ENV{SITE_FAST})")
    says(bench.why("FAST"), "FAST is set to OFF", "the environment has SITE_FAST=OFF")


def test_a_flag_that_was_passed_in_vain(bench):
    bench.project('option(FAST "" OFF)', "-DOLD_TURBO=ON")
    assert "-DOLD_TURBO=ON was passed" in " ".join(bench.why("FAST")["findings"][0]["notes"])


def test_the_error_line_of_a_failed_compiler_check(bench):
    bench.check_out("patterns")
    bench.project('option(FAST "" ON)\nif(FAST)\nenable_language(C)\nendif()', "-DCMAKE_C_FLAGS=-fno-such", ok=False)
    (line,) = (text for text in texts(bench.why("FAST")) if text.startswith("the compiler says"))
    assert "-fno-such" in line
