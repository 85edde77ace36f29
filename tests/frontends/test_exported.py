"""PyTorch, given its options in the environment: through setup.py, and from 2.14 on through pip."""

import shutil
import sys

import pytest

from tests.frontends.steps import finding, succeed
from tests.support.installs import make_cudnn, make_nccl, make_toolkit, write
from tests.support.pip import offline_pip
from tests.support.workstation import REPOSITORY, ids, states

ALL_ON = {"cuda": "on", "cudnn": "on", "nccl": "on", "distributed": "on"}


@pytest.fixture
def user(machine, cuda):
    machine.check_out("like-pytorch")
    machine.build = machine.source / "build"
    machine.env |= {
        "CUDA_PATH": str(cuda),
        "CUDNN_ROOT": str(make_cudnn(machine.home / "sdk/cudnn")),
        "NCCL_ROOT": str(make_nccl(machine.home / "sdk/nccl")),
        "USE_SYSTEM_NCCL": "1",
        "TORCH_CUDA_ARCH_LIST": "8.0",
        "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF",
    }
    return machine


def setup_py(user, ok=True, **variables):
    user.env |= {name: str(value) for name, value in variables.items()}
    done = user.run([sys.executable, "setup.py", "build"], cwd=user.source)
    assert (done.returncode == 0) == ok, done.stderr


def cure_both_ways(user, *arguments):
    """The cmake command, and then from the user's first shell the setup.py form, which starts from nothing."""
    shell = dict(user.env)
    before, after = user.cure(*arguments)
    (other,) = before["fix"]["alternatives"]
    user.env = shell | other["env"]
    succeed(user, other["argv"], cwd=user.source)
    again = user.diagnose(*arguments)
    assert (ids(again), again["features"]) == ([], after["features"])
    return before, after


def test_healthy_although_defaults_were_dropped(user):
    setup_py(user, USE_KINETO=1, USE_TENSORRT=0)
    assert user.diagnose()["findings"] == []


def test_a_new_flag_is_ignored(user):
    setup_py(user, USE_NCCL=0)
    setup_py(user, USE_NCCL=1, USE_KINETO=0)
    before, after = cure_both_ways(user)
    assert "setup.py" in finding(before, "setting-ignored")["because"][0]["text"]
    assert (states(after), user.cached("USE_KINETO")) == (ALL_ON, "0")


def test_an_exported_off_yields_to_want(user):
    setup_py(user, USE_DISTRIBUTED=0)
    assert ids(user.diagnose()) == []
    assert states(cure_both_ways(user, "--want", "nccl")[1]) == ALL_ON


def test_new_installs_and_architectures_are_ignored(user):
    setup_py(user)
    newer = {"CUDA_PATH": make_toolkit(user.home / "sdk/cuda-12.8", "12.8"), "TORCH_CUDA_ARCH_LIST": "8.6 9.0"}
    setup_py(user, NCCL_ROOT=make_nccl(user.home / "sdk/older", "2.21.5"), **newer)
    features = cure_both_ways(user)[1]["features"]
    assert (features["cuda"]["version"], features["nccl"]["version"]) == ("12.8", "2.21.5")
    assert user.cached("TORCH_CUDA_ARCH_LIST") == "8.6 9.0"


def test_a_directory_of_another_install_is_exported_anew(user):
    root, old = user.env.pop("NCCL_ROOT"), make_nccl(user.home / "sdk/old", "2.14.3", "11.2")
    setup_py(user, NCCL_INCLUDE_DIR=f"{root}/include", NCCL_LIB_DIR=old / "lib")
    assert cure_both_ways(user)[0]["fix"]["env"] == {"NCCL_LIB_DIR": f"{root}/lib"}


def test_the_setup_py_form_keeps_a_wheel_that_an_earlier_fix_named(user):
    shutil.rmtree(user.env["NCCL_ROOT"])
    setup_py(user, ok=False, NCCL_ROOT=make_nccl(user.home / "venv", wheel=True))
    user.cure()
    assert cure_both_ways(user, "--gpu", "t4")[0]["fix"]["alternatives"][0]["env"]["NCCL_VERSION"] == "2"


def test_a_value_that_was_passed_and_overwritten_is_not_called_ignored(user):
    setup_py(user, USE_CUDNN=1, CUDNN_ROOT=user.home / "nowhere")
    assert ids(cure_both_ways(user)[0]) == ["library-not-found"]


def test_a_right_root_is_not_doubted_when_cuda_comes_back(user):
    setup_py(user, USE_CUDA=0)
    setup_py(user, USE_CUDA=1)
    before, after = cure_both_ways(user)
    assert "would not find" not in str(before["findings"])
    assert states(after) == ALL_ON


def test_an_exported_option_that_was_dropped(user):
    setup_py(user, USE_MPI=1)
    assert ids(user.diagnose()) == ["option-dropped"]
    user.env["USE_MPI"] = "0"
    assert ids(user.diagnose()) == []


@pytest.fixture
def new_tree(user):
    shutil.copytree(REPOSITORY / "fixtures/projects/like-pytorch-2.14", user.source, dirs_exist_ok=True)
    (user.source / "setup.py").unlink()
    return user


@pytest.fixture
def pip(new_tree):
    new_tree.env["CMAKE_ARGS"] = new_tree.isolation[0]
    return f"{offline_pip(new_tree)} install --no-build-isolation {new_tree.source}"


def test_2_14_lets_the_environment_overwrite_the_cache(new_tree):
    new_tree.env["USE_DISTRIBUTED"] = "0"
    new_tree.configure()
    before, after = new_tree.cure("--want", "nccl")
    assert (states(after), before["fix"]["alternatives"]) == (ALL_ON, [])
    new_tree.env["USE_NCCL"] = "0"
    new_tree.cure("--want", "nccl")
    assert new_tree.env["USE_NCCL"] == "1"


def test_2_14_cannot_clone_nccl(new_tree):
    del new_tree.env["USE_SYSTEM_NCCL"]
    new_tree.configure(ok=False)
    before, after = new_tree.cure()
    assert "submodule" not in str(finding(before, "bundled-missing"))
    assert states(after) == ALL_ON


def test_2_14_through_pip_and_from_its_cache_alone(new_tree, pip):
    new_tree.env["USE_NCCL"] = "0"
    succeed(new_tree, pip)
    text = (new_tree.build / "CMakeCache.txt").read_text().replace(str(new_tree.home), "/home/else")
    afar = new_tree.diagnose("--want", "nccl", path=write(new_tree.home / "sent/CMakeCache.txt", text))["fix"]
    assert ("pip" in afar["argv"], afar["env"]["USE_NCCL"], "setup.py" in str(afar)) == (True, "1", False)
    before, after = new_tree.cure("--want", "nccl")
    assert ("pip" in before["fix"]["argv"], states(after)) == (True, ALL_ON)


def test_2_14_before_its_first_configure(new_tree, pip):
    (other,) = new_tree.diagnose("--want", "nccl", path=new_tree.source)["fix"]["alternatives"]
    new_tree.env |= other["env"]
    succeed(new_tree, [pip.split()[0], *other["argv"][1:]])
    assert states(new_tree.diagnose()) == ALL_ON
