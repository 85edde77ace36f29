"""Configure summaries, whole and in part."""

import pytest

from doctor.logs.feature_lines import FEATURE_LINES
from doctor.render.explanation import explanation_lines
from doctor.render.lines import plain
from doctor.render.text import Layout
from tests.logs.catalogue import reading

DONE = "-- Configuring done\n-- Generating done\n-- Build files have been written to: /b\n"
CAFFE = """\
-- ******************* Caffe Configuration Summary *******************
--   CPU_ONLY          :   OFF
--   USE_NCCL          :   OFF
--   CUDA              :   Yes (ver. 12.1)
-- NVIDIA CUDA:
--   Target GPU(s)     :   Auto
--   cuDNN             :   Yes (ver. 7.6.5)
"""
TORCH = """\
--   USE_CUDA              : ON
--     Split CUDA          : OFF
--     USE_CUDNN           : ON
--     CUDA version        : 12.6
--     cuDNN version       : 9.1.0
--     CUDA root directory : /opt/cuda
--   USE_NCCL              : ON
--     USE_SYSTEM_NCCL     : OFF
--   USE_DISTRIBUTED       : ON
"""
NO_CUDA = "off needs CUDA"
TABLES = [
    (CAFFE, "caffe", ("on 12.1", "on 7.6.5", "off USE_NCCL=OFF")),
    ("CPU_ONLY : ON\nUSE_NCCL : ON\nCUDA : No\n", "caffe", ("off CPU_ONLY=ON", NO_CUDA, NO_CUDA)),
    ("CPU_ONLY : OFF\nUSE_NCCL : ON\nCUDA : No\n", "caffe", ("off not found", NO_CUDA, NO_CUDA)),
    ("  -- CUDA is not detected by cmake.  Building without it...", "caffe", ("off not found", NO_CUDA, NO_CUDA)),
    ("-- cuDNN : Disabled\n", "caffe", ("unknown", "off USE_CUDNN=OFF", "unknown")),
    ("-- cuDNN : Not found\n", "caffe", ("unknown", "off not found", "unknown")),
    ("-- NCCL : Disabled\n", "nvcaffe", ("unknown", "unknown", "off USE_NCCL=OFF")),
    (
        "-- CUDA detected: 10.2\n-- Found cuDNN: ver. 7.6.5 found (include: /d/include, library: /d/lib/libcudnn.so)\n"
        "-- Found NCCL: /n/include\n",
        "other",
        ("on 10.2", "on 7.6.5 /d", "unknown /n"),
    ),
    (TORCH, "pytorch", ("on 12.6 /opt/cuda", "on 9.1.0", "on", "on")),
    (
        TORCH.replace("DISTRIBUTED       : ON", "DISTRIBUTED       : OFF"),
        "pytorch",
        ("on 12.6 /opt/cuda", "on 9.1.0", "off needs distributed", "off USE_DISTRIBUTED=OFF"),
    ),
    ("-- USE_CUDA : OFF\n-- USE_ROCM : ON\n-- USE_NCCL : ON\n", "pytorch", ("off USE_CUDA=OFF", NO_CUDA, "on")),
    (
        "  Not compiling with CUDA.  Suppress this warning with -DUSE_CUDA=OFF.\n--   USE_CUDA : OFF\n",
        "pytorch",
        ("off not found", NO_CUDA, NO_CUDA),
    ),
    ("-- USE_CUDNN is set to 0. Compiling without\n", "pytorch", ("unknown", "off USE_CUDNN=OFF", "unknown")),
    (
        "-- Not using cuDNN\n-- Detected CUDA at /opt/cuda\n-- Building NCCL library\n"
        "-- Building with distributed package:\n",
        "pytorch",
        ("on /opt/cuda", "off", "on", "on"),
    ),
    (
        "-- Using system provided NCCL library at /n/lib/libnccl.so, /n/include",
        "pytorch",
        ("unknown",) * 2 + ("on /n",),
    ),
    ("-- Building without distributed package\n", "pytorch", ("unknown", "unknown", "off needs distributed", "off")),
    ("  Disable NCCL when compiling without GPU.", "paddle", ("off WITH_GPU=OFF", NO_CUDA, NO_CUDA)),
    ("EXP_CUDA_MODULE_LOADING_LAZY only works with GPU\n", "paddle", ("off WITH_GPU=OFF", NO_CUDA, NO_CUDA)),
    (
        "  If the environment is multi-card, the WITH_NCCL option needs to be turned\n  on.\n"
        "-- CUDA detected: 12.4.131\n"
        "-- Current cuDNN header is /d/include/cudnn_version.h Current cuDNN version is v8.9.7.\n",
        "paddle",
        ("on 12.4.131", "on 8.9.7 /d", "off WITH_NCCL=OFF"),
    ),
    ("  NVIDIA CUDA:    YES (ver 12.2, CUFFT CUBLAS)\n\n  cuDNN:    NO\n", "opencv", ("on 12.2", "off", "unknown")),
    (
        "-- CUDA compilation is disabled (due to Clang unsupported on your platform).\n"
        "CMake Warning at a.cmake:4 (message):\n"
        "  OpenCV is not able to find/configure CUDA SDK (required by WITH_CUDA).\n\n"
        "  CUDA support will be disabled.\n",
        "opencv",
        ("off not with this compiler", NO_CUDA, NO_CUDA),
    ),
    (
        "  Unexpected option: WITH_CUDNN (=ON)\n\n  Condition: IF (WITH_CUDA)\n--   cuDNN:   NO\n",
        "opencv",
        ("off WITH_CUDA=OFF", NO_CUDA, NO_CUDA),
    ),
    ("-- Could NOT find NCCL (missing: X)\n[100%] Built target a\n", "other", ("unknown", "unknown", "off not found")),
]


def table(explanation):
    rows = explanation.features.values()
    return tuple(" ".join(filter(None, (row.state, row.version, row.detail))) for row in rows)


def text(explanation):
    return "\n".join(map(plain, explanation_lines(explanation, Layout())))


@pytest.mark.parametrize(("log", "project", "expected"), TABLES)
def test_the_table(triage, log, project, expected):
    explanation = triage(log)
    assert (explanation.project, table(explanation)) == (project, expected)


def test_each_feature_line_has_an_example():
    for line in FEATURE_LINES:
        assert any(reading(log).scanned.hits[line.pattern] for log, _, _ in TABLES), line.pattern


@pytest.mark.parametrize(
    "paste",
    [
        lambda log: " ".join(log.split()),
        lambda log: log.replace("--", "\u2013"),
        lambda log: log.replace("--", ""),
        lambda log: "".join(f"> #9 1.52 {line}\r\n" for line in log.splitlines()),
    ],
)
@pytest.mark.parametrize("log", [CAFFE, TORCH])
def test_a_paste_reads_like_the_original(triage, log, paste):
    assert [row.split()[0] for row in table(triage(paste(log)))] == [row.split()[0] for row in table(triage(log))]


@pytest.mark.parametrize(
    "log", ["nvcc: /opt/CUDA: No such file\nCUDA: no kernel image", "| Driver Version: 550  CUDA Version: 12.4 |"]
)
def test_other_lines_are_no_rows(triage, log):
    assert set(table(triage(log))) == {"unknown"}


def test_the_last_configure_counts(triage):
    with_nccl = CAFFE.replace("USE_NCCL          :   OFF", "USE_NCCL          :   ON")
    assert table(triage(CAFFE + DONE + with_nccl + DONE))[2] == "on"
    assert table(triage(with_nccl + DONE + CAFFE + DONE))[2] == "off USE_NCCL=OFF"
    assert table(triage(with_nccl + "-- Configuring incomplete, errors occurred!\n"))[2] == "unknown"


def test_an_option_that_is_off_is_shown_with_its_flag_and_is_no_fault(triage):
    explanation = triage(CAFFE + DONE)
    assert (explanation.findings, explanation.passed, explanation.turn_on) == ((), True, ("-DUSE_NCCL=ON",))
    assert "without NCCL" in text(explanation).splitlines()[0]


@pytest.mark.parametrize("want", ["nccl", "USE_NCCL", "-DUSE_NCCL=ON", "WITH_NCCL"])
def test_a_wanted_feature_that_is_off_is_an_error(triage, want):
    (finding,) = triage(CAFFE + DONE, want=[want]).findings
    assert (finding.id, finding.severity, finding.overrides) == ("feature-off", "error", ("-DUSE_NCCL=ON",))


@pytest.mark.parametrize("want", ["cudnn", "USE_NCCL=OFF", "CPU_ONLY=OFF"])
def test_a_wish_that_holds_is_no_finding(triage, want):
    assert not triage(CAFFE + DONE, want=[want]).findings


@pytest.mark.parametrize(
    ("log", "want", "flags"),
    [
        ("CPU_ONLY : ON\nCUDA : No\n", "nccl", {"-DCPU_ONLY=OFF", "-DUSE_NCCL=ON"}),
        ("Disable NCCL when compiling without GPU.", "nccl", {"-DWITH_GPU=ON", "-DWITH_NCCL=ON"}),
        (TORCH.replace("DISTRIBUTED       : ON", "DISTRIBUTED : OFF"), "nccl", {"-DUSE_DISTRIBUTED=ON"}),
        (
            "-- Could NOT find CUDNN\n-- Split CUDA : OFF\n-- USE_CUDNN : OFF\n",
            "cudnn",
            {"-DUSE_CUDNN=ON"},
        ),
        ("--   USE_NCCL : OFF\n", "nccl", {"-DUSE_NCCL=ON"}),
    ],
)
def test_the_flags_turn_on_all_that_the_feature_needs(triage, log, want, flags):
    (finding,) = triage(log, want=[want]).findings
    assert finding.severity == "error"
    assert flags <= set(finding.overrides)


def test_a_part_that_lacks_the_wanted_row_says_so(triage):
    explanation = triage("--   CUDA : Yes (ver. 12.1)\n", want=["nccl"])
    assert not explanation.findings
    assert "does not show whether NCCL is on" in text(explanation)


def test_a_log_that_passed_without_a_summary_says_what_it_leaves_open(triage):
    assert "does not show which GPU features are on" in text(triage(DONE))


def test_an_error_comes_before_a_feature_that_is_off(triage):
    explanation = triage(CAFFE + DONE + "a.cc:1:1: error: oops\nmake: *** [all] Error 2\n", want=["nccl"])
    assert not explanation.findings
    assert text(explanation).index("oops") < text(explanation).index("USE_NCCL=OFF")


def test_a_warning_about_one_feature_leaves_the_flag_for_another(triage):
    explanation = triage(CAFFE.replace("Yes (ver. 7.6.5)", "Not found"))
    assert ([one.id for one in explanation.findings], explanation.turn_on) == (["cudnn-skipped"], ("-DUSE_NCCL=ON",))
