import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from probes.driver import find_driver

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")
NO_NCCL = "F0102 03:04:05.6 7 caffe.cpp:245] Multi-GPU execution not available - rebuild with USE_NCCL\n"
NO_MEMORY = "RuntimeError: CUDA out of memory.\n"
CAFFE_CACHE = """\
CMAKE_PROJECT_NAME:STATIC=Caffe
CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere/caffe
CMAKE_CACHEFILE_DIR:INTERNAL=/elsewhere/caffe/build
Caffe_SOURCE_DIR:STATIC=/elsewhere/caffe
CAFFE_TARGET_VERSION:STRING=1.0.0
CPU_ONLY:BOOL=OFF
USE_CUDNN:BOOL=OFF
USE_NCCL:BOOL=OFF
CUDA_VERSION:STRING=12.4
CUDA_TOOLKIT_ROOT_DIR:PATH=/elsewhere/cuda
CUDA_TOOLKIT_INCLUDE:PATH=/elsewhere/cuda/include
CUDA_NVCC_EXECUTABLE:FILEPATH=/elsewhere/cuda/bin/nvcc
CUDA_CUDART_LIBRARY:FILEPATH=/elsewhere/cuda/lib64/libcudart.so
"""


@pytest.fixture
def build(tmp_path):
    directory = tmp_path / "build"
    directory.mkdir()
    (directory / "CMakeCache.txt").write_text(CAFFE_CACHE)
    return directory


@pytest.mark.parametrize(
    ("log", "status", "opening"),
    [
        (NO_NCCL, 1, "This is a build problem."),
        (NO_MEMORY, 1, "This is not a build problem."),
        ("-- Could NOT find NCCL\n", 0, "The build may not be"),
        ("a.cc:1:1: error: oops\n", 0, "Not recognised."),
        ("[100%] Built target app\n", 0, "No error"),
    ],
)
def test_the_first_line_and_the_status(cli, log, status, opening):
    done = cli(log=log)
    assert (done.returncode, done.stderr) == (status, "")
    assert done.stdout.startswith(opening)


def test_json_points_at_the_line(cli, tmp_path):
    (tmp_path / "run.log").write_text("starting\n" + NO_MEMORY)
    report = cli("run.log", "--json").json
    assert (report["schema"], report["build_problem"], report["fix"]) == (1, False, None)
    assert {"file": "run.log", "line": 2}.items() < report["findings"][0]["because"][0].items()


@pytest.mark.parametrize("arguments", [(), ("absent.log",), (".",), ("--build", "absent"), ("--json", "--markdown")])
def test_bad_input_gets_one_sentence(cli, arguments):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_quoted_lines_cannot_drive_the_terminal_and_are_masked_in_markdown(cli):
    output = cli("--markdown", log="/home/someone/a.cc:1: error: \x1bc\x07 oops" + " and more" * 9).stdout
    assert "~/a.cc:1: error: \\x1bc\\x07" in output


def test_with_a_build_the_answer_ends_in_the_command(cli, build):
    for done in (cli("--build", build, "--json", log=NO_NCCL), cli("--json", log=NO_NCCL, cwd=build)):
        assert done.json["findings"][0]["id"] == "caffe-without-nccl"
        assert all(finding["build_problem"] for finding in done.json["findings"])
        assert {"/elsewhere/caffe/build", "-DUSE_NCCL=ON"} < set(done.json["fix"]["argv"])


def test_a_logs_own_flag_becomes_the_command(cli, build):
    fix = cli("--json", log="ld: cannot find -lopencv_dep_cudart", cwd=build).json["fix"]
    assert "-DCUDA_USE_STATIC_CUDA_RUNTIME=OFF" in fix["argv"]


@pytest.mark.parametrize(
    "log", [NO_MEMORY, "c++: fatal error: Killed signal terminated program", "Error: Torch not compiled with CUDA"]
)
def test_an_error_that_the_build_cannot_fix_gets_no_command(cli, build, log):
    report = cli("--json", log=log, cwd=build).json
    assert (len(report["findings"]), report["fix"]) == (1, None)


def test_a_broken_cache_does_not_cost_the_answer(cli, build):
    (build / "CMakeCache.txt").write_text("")
    assert "empty" in cli("--json", log=NO_NCCL, cwd=build).json["findings"][0]["notes"][-1]


def test_declaring_the_command_does_not_load_the_signatures():
    code = "import sys, doctor.cli.explain; sys.exit('doctor.logs' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('extern "C" int ncclCommSplit(); int main() { return ncclCommSplit(); }', "nccl-too-old"),
        ("int main() { return CUDNN_CONVOLUTION_FWD_PREFER_FASTEST; }", "cudnn-api-removed"),
    ],
)
def test_real_compiler_output_in_colour(triage, tmp_path, source, expected):
    argv = ["g++", "-fdiagnostics-color=always", "-xc++", "-", "-o", tmp_path / "app"]
    log = subprocess.run(argv, input=source.encode(), capture_output=True, check=False).stderr
    assert [finding.id for finding in triage(log).findings] == [expected]


@needs_shared
def test_recorded_configure_logs(triage):
    for path in SHARED.glob("cases/*/*/configure.log"):
        case, explanation = json.loads(path.with_name("case.json").read_text()), triage(path.read_bytes())
        assert explanation.has_errors != case["configure_ok"], path
        assert case["fix"] != [] or not explanation.findings, path


@needs_shared
@pytest.mark.parametrize("name", ["core-logs.jsonl", "reports.jsonl"])
def test_public_reports_get_the_right_verdict(triage, name):
    for report in map(json.loads, (SHARED / name).read_text().splitlines()):
        assert triage(report["log"]).build_problem == report["build_problem"], report["id"]


@needs_shared
def test_recorded_summaries_agree_with_what_was_built(triage):
    for path in SHARED.glob("cases/*/*/configure.log"):
        case, features = json.loads(path.with_name("case.json").read_text()), triage(path.read_bytes()).features
        for name in features.keys() & case["effective"].keys():
            assert features[name].state in (case["effective"][name], "unknown"), (path, name)


def test_a_summary_and_its_build_end_in_the_command(cli, build):
    done = cli("--json", "--want", "nccl", log="--   USE_NCCL          :   OFF\n", cwd=build)
    assert (done.returncode, done.json["features"]["nccl"]["state"]) == (1, "off")
    assert "-DUSE_NCCL=ON" in done.json["fix"]["argv"]
    assert done.json["steps"][-1]["kind"] == "configure"


def test_with_a_build_the_flag_at_fault_is_named(cli, build):
    (build / "CMakeCache.txt").write_text(CAFFE_CACHE + "CUDA_NVCC_FLAGS:STRING=-O2;-fopenmp\n")
    printed = cli(log="nvcc fatal   : Unknown option '-fopenmp'\n", cwd=build).stdout
    assert "CUDA_NVCC_FLAGS has -fopenmp" in printed


@pytest.mark.skipif(find_driver("") is not None, reason="needs a machine without a driver")
def test_with_a_local_build_a_missing_driver_is_not_called_too_old(cli, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.16)\nproject(app NONE)\n")
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "b"], check=True, capture_output=True)
    log = "CUDA driver version is insufficient for CUDA runtime version\n"
    report = cli("--json", "--build", "b", log=log).json
    assert (report["findings"][0]["id"], report["build_problem"]) == ("driver-missing", False)
    assert cli("--json", "--build", "b", "--driver", "470", log=log).json["findings"][0]["id"] == "driver-too-old"
