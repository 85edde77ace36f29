"""The flags that `explain` gives are those that the project's profile reads."""

import pytest

from doctor.model.request import Request
from doctor.projects import caffe

NO_NCCL = "a.cc:1:10: fatal error: nccl.h: No such file or directory\n"
TOO_LARGE = "a.cc:(.text+0x20): relocation truncated to fit: R_X86_64_PC32 against `.text'\n"
IN_CAFFE = "In file included from src/caffe/parallel.cpp:4:\n"


def names(explanation):
    return [flag[2:].partition("=")[0] for flag in explanation.findings[0].overrides]


def test_a_change_to_the_profile_reaches_explain(triage, monkeypatch):
    def renamed(build, original=caffe.profile):
        profile = original(build)
        nccl = profile.features["nccl"]
        return profile._replace(features={"nccl": nccl._replace(search=nccl.search._replace(library="NCCL_FILE"))})

    assert names(triage(IN_CAFFE + NO_NCCL)) == ["NCCL_INCLUDE_DIR", "NCCL_LIBRARIES"]
    monkeypatch.setattr(caffe, "profile", renamed)
    assert names(triage(IN_CAFFE + NO_NCCL)) == ["NCCL_INCLUDE_DIR", "NCCL_FILE"]


def test_a_fork_shows_in_the_names_that_its_search_misses(triage):
    log = IN_CAFFE + "-- Could NOT find NCCL (missing: NCCL_INCLUDE_DIR NCCL_LIBRARY)\n"
    assert names(triage(log)) == ["NCCL_INCLUDE_DIR", "NCCL_LIBRARY"]


def test_a_given_build_decides_the_project(triage, tmp_path):
    (tmp_path / "CMakeCache.txt").write_text(
        "CMAKE_PROJECT_NAME:STATIC=paddle\nWITH_GPU:BOOL=ON\n"
        "CMAKE_HOME_DIRECTORY:INTERNAL=/src/Paddle\nCMAKE_CACHEFILE_DIR:INTERNAL=/src/Paddle/build\n"
    )
    assert names(triage(TOO_LARGE)) == ["CMAKE_CUDA_ARCHITECTURES"]
    assert names(triage(TOO_LARGE, build=Request(str(tmp_path)))) == ["CUDA_ARCH_NAME", "CUDA_ARCH_BIN"]
    assert "CUDA_ARCH_PTX" in names(triage(IN_CAFFE + TOO_LARGE, build=Request(str(tmp_path))))


@pytest.mark.parametrize(("cuda", "refused", "chosen"), [("12.4", 120, 90), ("11.4", 89, 86)])
def test_a_card_that_the_toolkit_lacks_gets_the_planners_choice(triage, cuda, refused, chosen):
    log = f"-- CUDA detected: {cuda}\nnvcc fatal   : Unsupported gpu architecture 'compute_{refused}'\n"
    assert triage(log).findings[0].overrides == (f"-DCMAKE_CUDA_ARCHITECTURES={chosen}",)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (f"-- Found JPEGTurbo  (include: /usr/include)\n{IN_CAFFE}{NO_NCCL}", ["NCCL_INCLUDE_DIR", "NCCL_LIBRARY"]),
        ("--   TEST_FP16         :   OFF\n--   cuDNN             :   Not found\n", ["CUDNN_INCLUDE", "CUDNN_DIR"]),
        (f"CMakeFiles/paddle_inference_shared.dir/{TOO_LARGE}", ["CUDA_ARCH_NAME", "CUDA_ARCH_BIN"]),
    ],
)
def test_nvcaffe_and_paddle_get_only_flags_that_they_read(triage, log, expected):
    assert names(triage(log)) == expected
