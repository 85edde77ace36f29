"""`explain` claims no more than the log shows."""

import pytest

from doctor.logs import reader
from tests.logs.test_summaries import text

UNKNOWN = "CMake Error at cmake/Deps.cmake:7 (add_dependencies):\n  The target foo\n\n  has no bar.\n"
STOPPED = "-- Configuring incomplete, errors occurred!\n"
TOO_OLD = "a.cc:2:2: error: #error C++17 or later compatible compiler is required\n"


def quoted(explanation):
    return [line.text for line in explanation.error_lines]


def test_a_loose_match_is_a_likelihood_and_shows_its_line(triage):
    line = "RuntimeError: we were unable to locate cuDNN"
    explanation = triage(line)
    assert (explanation.match, quoted(explanation)) == ("loose", [line])
    assert text(explanation).startswith("This is probably a build problem.")
    assert explanation.findings[0].title.startswith("probably")


@pytest.mark.parametrize(
    "message",
    [
        "cudacodec::VideoWriter requires Nvidia Video Codec SDK.",
        "Could NOT find NCCL (missing: NCCL_LIBRARY)",
        "Failed to find nvToolsExt",
        'By not providing "FindTBB.cmake" this project has asked CMake to find a\n  package configuration file '
        'provided by "TBB", but CMake did not find one.',
    ],
)
@pytest.mark.parametrize("error", [UNKNOWN, UNKNOWN.replace("foo", "nccl")])
def test_a_warning_is_never_the_cause_of_an_error(triage, message, error):
    explanation = triage(f"CMake Warning at a.cmake:3 (message):\n  {message}\n\n\n{error}{STOPPED}")
    assert not explanation.findings
    assert quoted(explanation)[0].startswith("CMake Error")


def test_an_error_after_a_warning_still_counts(triage):
    log = "CMake Warning at a.cmake:3 (message):\n  Careful.\n  a.cc:1:1: fatal error: nccl.h: No such file\n"
    assert triage(log).has_errors


def test_an_unknown_error_comes_with_its_whole_message(triage):
    log = f"{UNKNOWN}Call Stack (most recent call first):\n  CMakeLists.txt:3 (include)\n{STOPPED}"
    assert quoted(triage(log)) == [line for line in UNKNOWN.splitlines() if line]


@pytest.mark.parametrize(
    "line",
    [
        "k.cu:1: 错误\uff1a这个警告不认识",
        "[12:00:01] a.cc:1: error: \u2018x\u2019 is &lt;odd&gt; " + "very " * 70 + "odd",
    ],
)
def test_a_quoted_line_is_the_users_own(triage, monkeypatch, line):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 8192)
    for count in (0, 900, 2700):
        noise = "........\n" * count
        assert triage(f"{noise}{line}\n{noise}").error_lines == ((count + 1, line),)


@pytest.mark.parametrize(
    ("log", "invented"),
    [
        ("CMake Error at a.cmake:6 (message):\n  swig not found, please install it.", "swig_"),
        ("configure: error: Could not find libfoo", "CMAKE"),
        ("AttributeError: '_OpNamespace' 'aten' object has no attribute 'sym_size'", "einstall"),
        ("File setup.py\nModuleNotFoundError: No module named 'versioneer_x'", "pip install versioneer_x"),
        ("RuntimeError: not compiled with zstd support", "USE_zstd"),
    ],
)
def test_no_name_is_invented(triage, log, invented):
    assert invented not in text(triage(log))


@pytest.mark.parametrize(
    "tool", ["make: *** [Makefile:9: k.o] Error 1", "error: command '/usr/bin/nvcc' failed with exit code 1"]
)
@pytest.mark.parametrize("error", [TOO_OLD, "nvcc fatal : Unsupported gpu architecture 'compute_30'\n"])
def test_a_build_without_cmake_gets_no_cmake_flags(triage, tool, error):
    assert not triage(error + tool).findings[0].overrides
    assert triage(error + "CMakeFiles/a.dir/k.o\n" + tool).findings[0].overrides
    assert "If it is built with CMake" in triage(error).findings[0].help


def test_what_follows_a_lack_of_resources_is_no_second_cause(triage):
    log = "ld: final link failed: No space left on device\nld: cannot find -lglog\n"
    log += "a.cc:1: fatal error: nccl.h: No such file"
    assert [finding.id for finding in triage(log).findings] == ["build-disk-full"]


def test_an_inner_project_is_given_what_the_outer_one_found(triage):
    log = (
        "-- Found NCCL: /opt/n/include\n[ 5%] Performing configure step for 'caffe_ext'\n-- Found lmdb (include: /i)\n"
        "CMake Error at F.cmake:1 (message):\n  Could NOT find NCCL (missing: NCCL_INCLUDE_DIR NCCL_LIBRARIES)\n"
    )
    (finding,) = triage(log).findings
    assert "-DNCCL_INCLUDE_DIR=/opt/n/include" in finding.overrides
    assert "caffe_ext" in finding.notes[0]
