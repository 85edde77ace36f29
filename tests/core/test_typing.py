"""What people type, and how much of an answer they get."""

import json

from tests.support.installs import make_nccl, write


def small_build(machine):
    write(
        machine.source / "CMakeLists.txt", 'cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\noption(USE_X "" ON)'
    )
    machine.configure("-GNinja")


def test_commas_and_a_tilde(machine, cuda):
    machine.check_out("like-caffe")
    machine.configure("-DCPU_ONLY=ON")
    nccl = make_nccl(machine.home / ".hidden/nccl")
    assert (
        f"-DNCCL_INCLUDE_DIR={nccl}/include"
        in machine.diagnose("--want", "cuda,nccl", "--search=~/.hidden")["fix"]["argv"]
    )


def test_a_comma_in_a_value_stays(machine):
    small_build(machine)
    assert "not a,b" in machine.diagnose("--want", "nccl,USE_X=a,b")["findings"][0]["title"]


def test_why_takes_a_flag_as_cmake_does(machine):
    small_build(machine)
    assert json.loads(machine.doctor("why", "-DUSE_X=ON", machine.build, "--json").stdout)["flag"]["name"] == "USE_X"


def test_completion_of_want(machine):
    small_build(machine)
    for typed, offered in (("cuda,nc", ["cuda,nccl"]), ("USE_", ["USE_X"])):
        words = {"COMP_WORDS": f"cmake-doctor --want {typed}", "COMP_CWORD": "2"}
        machine.env |= {"_CMAKE_DOCTOR_COMPLETE": "complete_bash", **words}
        assert machine.doctor(cwd=machine.build).stdout.split() == offered


def test_what_was_passed_over_is_for_verbose_and_the_json(machine, cuda):
    machine.check_out("like-caffe")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal")
    make_nccl(machine.home / "sdk/nccl")
    make_nccl(machine.home / "sdk/nccl-old", "2.14.3", "11.2")
    short, verbose, as_json = (
        machine.doctor(machine.build, "--want", "nccl", *more).stdout for more in ((), ["-v"], ["--json"])
    )
    assert ["nccl-old" in text for text in (short, verbose, as_json)] == [False, True, True]
    assert short.count("The fix uses NCCL 2.26.5 in ~/sdk/nccl.") == 1
