import pytest

from probes import releases
from probes.catalog import CATALOG
from probes.gpus import parse_gpu
from probes.model import CompilerLimits
from probes.versions import version_key


@pytest.mark.parametrize(
    ("text", "key"), [("v12.4.1-rc2", (12, 4, 1)), ("525.60.13", (525, 60, 13)), ("", ()), (None, ())]
)
def test_version_key(text, key):
    assert version_key(text) == key


@pytest.mark.parametrize(
    ("architecture", "names"),
    [
        (89, ["8.9", "89", "sm_89", "8.9+PTX", "RTX 4090", "rtx4090", "L40S", "NVIDIA RTX 6000 Ada Generation"]),
        (90, ["compute_90a", "H100", "NVIDIA GH200 480GB"]),
        (80, ["a100", "NVIDIA A100-SXM4-80GB"]),
        (86, ["NVIDIA RTX A6000", "A10G", "GeForce RTX 3080 Ti", "RTX 2050"]),
        (75, ["T4", "Quadro RTX 6000", "GTX 1660 Ti", "2080ti"]),
        (87, ["orin", "Jetson Orin Nano"]),
        (120, ["12.0", "sm_120", "RTX 5090", "NVIDIA RTX PRO 6000 Blackwell"]),
        (None, ["", "8", "fast", "sm_", "Apple M4", "RTX 6000", "blackwell", "ampere"]),
    ],
)
def test_parse_gpu(architecture, names):
    assert {name: parse_gpu(name) for name in names} == dict.fromkeys(names, architecture)


def test_architectures():
    assert releases.architectures("12.4.131") == (50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90)
    assert releases.architectures("13.0") == (75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121)
    assert releases.architectures("7.5") == ()
    assert (releases.first_cuda_for(89), releases.last_cuda_for(35), releases.last_cuda_for(89)) == (
        "11.8",
        "11.8",
        None,
    )


def test_a_future_release_gets_no_invented_limits():
    assert not releases.is_known("14.0")
    assert releases.architectures("14.0") == releases.architectures("13.5")
    assert (releases.compiler_limits("14.0"), releases.driver_floor("14.0")) == (CompilerLimits(), None)


def test_drivers():
    assert [releases.driver_floor(version) for version in ("10.2", "11.8", "12.4")] == [
        "440.33",
        "450.80.02",
        "525.60.13",
    ]
    assert releases.release_driver("12.4") == "550.54.14"
    assert [releases.newest_cuda_for_driver(driver) for driver in ("550.127.05", "340.1")] == ["12.4", None]


@pytest.mark.parametrize(
    ("cudnn", "majors"), [("7.6.5", (9, 10)), ("8.7", (10, 11)), ("9", (11, 12, 13)), ("10.0", ())]
)
def test_cuda_majors_for_cudnn(cudnn, majors):
    assert CATALOG["cudnn"].cuda_majors_of(cudnn) == majors
