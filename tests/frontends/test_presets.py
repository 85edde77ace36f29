import json
import re
import shutil

import pytest

from doctor.cmake.presets.json_lines import key_lines
from doctor.cmake.presets.resolve import usable_presets
from tests.frontends.steps import PASCAL, finding, printed_command, succeed
from tests.support.installs import make_cudnn, make_nccl, make_toolkit, write
from tests.support.workstation import DOCTOR, ids, states


def write_presets(path, *presets, **more):
    return write(path, json.dumps({"version": 6, **more, "configurePresets": presets}, indent=2))


def with_preset(machine, name):
    succeed(machine, ["cmake", "--preset", name], cwd=machine.source)


def save_user_presets(machine, *arguments):
    """Returns the name of the preset that the doctor says to use."""
    done = machine.doctor("fix", machine.build, "--preset", *arguments)
    assert done.returncode == 0, done.stderr
    write(machine.source / "CMakeUserPresets.json", done.stdout)
    return re.search(r"cmake --preset (\S+)`", done.stderr)[1]


@pytest.fixture
def project(machine, cuda):
    """The flag is set in a hidden preset of an included file, and the toolkit comes from the preset's environment."""
    machine.check_out("like-caffe")
    make_nccl(machine.home / "sdk/nccl")
    variables = {"USE_NCCL": False, "CUDA_ARCH_NAME": "Pascal", "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF"}
    base = {"name": "base", "hidden": True, "binaryDir": "${sourceParentDir}/elsewhere/${presetName}"}
    write_presets(machine.source / "cmake/base.json", base | {"cacheVariables": variables})
    environment = {"CUDA_PATH": "$env{SDK}/cuda-12.4", "SDK": "$penv{HOME}/sdk"}
    write_presets(
        machine.source / "CMakePresets.json",
        {"name": "gpu", "inherits": "base", "environment": environment, "cacheVariables": {"TAG": "${presetName}"}},
        {"name": "cpu", "inherits": "base", "cacheVariables": {"CPU_ONLY": {"type": "BOOL", "value": True}}},
        include=["cmake/base.json"],
    )
    machine.build = machine.home / "elsewhere/gpu"
    with_preset(machine, "gpu")
    return machine


def test_cites_the_line_and_is_right_that_the_preset_undoes_the_command(project):
    report = project.diagnose("--want", "nccl", path=project.source)
    cited = next(one for one in report["findings"][0]["because"] if one["file"] == "cmake/base.json")
    assert '"USE_NCCL"' in (project.source / cited["file"]).read_text().splitlines()[cited["line"] - 1]
    assert "`cmake --preset gpu` undoes this" in report["fix"]["notes"][-1]

    succeed(project, printed_command(project, project.build, "--want", "nccl"))
    after = project.diagnose()
    assert states(after)["nccl"] == "on"
    assert "USE_NCCL" in finding(after, "preset-differs")["title"]
    with_preset(project, "gpu")
    assert states(project.diagnose())["nccl"] == "off"


def test_the_printed_preset_lasts_and_keeps_the_users_own(project):
    own = {"name": "mine", "inherits": "cpu"}
    write_presets(project.source / "CMakeUserPresets.json", own, version=2, vendor={"editor": {"theme": 1}})
    name = save_user_presets(project, "--want", "nccl")
    saved = json.loads((project.source / "CMakeUserPresets.json").read_text())
    assert saved["configurePresets"][0] == own
    assert saved["vendor"] == {"editor": {"theme": 1}}
    assert saved["configurePresets"][1]["inherits"] == "gpu"

    for from_scratch in (False, False, True):
        if from_scratch:
            shutil.rmtree(project.build)
        with_preset(project, name)
        report = project.diagnose("--want", "nccl")
        assert states(report)["nccl"] == "on"
        assert not ids(report)
        assert "preset-differs" not in ids(report, "warning")
    assert project.cached("TAG") == "gpu"
    succeed(project, ["cmake", "--build", "--preset", name], cwd=project.source)


def test_the_preset_can_be_redirected_into_its_file(project):
    command = f"{' '.join(DOCTOR)} fix {project.build} --want nccl --preset > CMakeUserPresets.json"
    succeed(project, command + " && cmake --preset gpu-fixed", cwd=project.source)
    assert states(project.diagnose())["nccl"] == "on"


def test_does_not_say_undone_where_the_preset_leaves_the_fix_alone(project):
    make_cudnn(project.home / "sdk/cudnn", "7.6.5", "10.2")
    before, _ = project.cure("--want", "cudnn")
    assert "undoes" not in " ".join(before["fix"]["notes"])
    with_preset(project, "gpu")
    assert states(project.diagnose())["cudnn"] == "on"


def test_without_presets_it_stands_alone(machine, cuda):
    machine.check_out("like-caffe")
    make_nccl(machine.home / "sdk/nccl $env{X}")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL, "-DUSE_EXTRAS=OFF")
    name = save_user_presets(machine, "--want", "nccl")
    shutil.rmtree(machine.build)
    with_preset(machine, name)
    assert states(machine.diagnose())["nccl"] == "on"
    assert (machine.cached("USE_EXTRAS"), machine.cached("CUDA_ARCH_NAME")) == ("OFF", "Pascal")


def test_a_fix_that_clears_entries_gets_a_cache_of_its_own(machine, cuda):
    machine.check_out("like-caffe")
    make_nccl(machine.home / "sdk/nccl")
    variables = {"USE_NCLL": "ON", "CUDA_TOOLKIT_ROOT_DIR": str(cuda), "CUDA_ARCH_NAME": "Pascal"}
    preset = {"name": "typo", "binaryDir": str(machine.build), "cacheVariables": variables}
    write_presets(machine.source / "CMakePresets.json", preset)
    with_preset(machine, "typo")
    with_preset(machine, save_user_presets(machine))
    machine.build = machine.home / "build-fixed"
    assert states(machine.diagnose())["nccl"] == "on"
    assert machine.cached("USE_NCLL") is None


def test_a_default_that_the_preset_repeats_is_wanted(machine, cuda):
    machine.check_out("like-caffe")
    make_cudnn(machine.home / "sdk/cudnn", "7.6.5", "10.2")
    variables = {"USE_CUDNN": "ON", "CUDA_TOOLKIT_ROOT_DIR": str(cuda), "CUDA_ARCH_NAME": "Pascal"}
    write_presets(machine.source / "CMakePresets.json", {"name": "any", "cacheVariables": variables})
    machine.configure("--preset", "any")
    assert ids(machine.cure()[0]) == ["library-not-found"]


def test_replay_has_the_presets_environment(machine):
    machine.check_out("pip-kernels")
    toolkit = make_toolkit(machine.home.parent / "unlisted/gpu-kit")
    preset = {"name": "dev", "binaryDir": str(machine.build), "environment": {"CUDAToolkit_ROOT": str(toolkit)}}
    variables = {"KERNELS_CUDA": "OFF", "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF"}
    write_presets(machine.source / "CMakePresets.json", preset | {"cacheVariables": variables})
    with_preset(machine, "dev")
    assert "CMakePresets.json:" in machine.doctor("why", "KERNELS_CUDA", machine.build).stdout
    command = machine.doctor("fix", machine.build, "--want", "KERNELS_CUDA").stdout
    assert "-DCUDAToolkit_ROOT" not in command
    succeed(machine, command)
    assert machine.cached("CUDAToolkit_BIN_DIR") == f"{toolkit}/bin"


def test_a_plain_configure_is_not_taken_for_a_preset(machine):
    machine.check_out("plain-gpu")
    variables = {"ONE": "1", "TWO": "2", "SOLVER_LOGGING": "ON"}
    preset = {"name": "dev", "binaryDir": str(machine.build), "cacheVariables": variables}
    write_presets(machine.source / "CMakePresets.json", preset)
    machine.configure()
    assert "preset" not in machine.doctor("fix", machine.build, "--want", "SOLVER_LOGGING").stderr


def test_resolves_as_cmake_does(machine):
    machine.check_out("plain-gpu")
    first = {"A": "first", "B": "first", "DIR": "${fileDir}", "GONE": "x"}
    write_presets(
        machine.source / "sub/parents.json",
        {"name": "one", "hidden": True, "cacheVariables": first, "environment": {"E": "$env{F}+", "F": "$penv{LANG}"}},
        {"name": "two", "hidden": True, "cacheVariables": {"A": "second", "C": "$env{E}${dollar}${pathListSep}"}},
    )
    own = {"B": True, "GONE": None, "D": "${sourceDirName}/${generator}/${hostSystemName}/$x"}
    here = {"type": "not", "condition": {"type": "inList", "string": "${presetName}", "list": ["never"]}}
    write_presets(
        machine.source / "CMakePresets.json",
        {"name": "heir", "inherits": ["one", "two"], "generator": "Unix Makefiles", "cacheVariables": own},
        {"name": "maybe", "condition": here, "hidden": True},
        {"name": "never", "inherits": "maybe"},
        {"name": "always", "inherits": "maybe"},
        {"name": "vendors", "binaryDir": "$vendor{ide.dir}"},
        include=["sub/parents.json"],
    )
    presets = list(usable_presets(str(machine.source), machine.env))
    listed = succeed(machine, ["cmake", "--list-presets"], cwd=machine.source)
    assert [preset.name for preset in presets] == re.findall(r'"(\w+)"', listed)
    machine.configure("--preset", "heir")
    ours = {name: setting.value for name, setting in presets[0].variables.items()}
    assert ours == {name: machine.cached(name) for name in ("A", "B", "C", "D", "DIR")}


BROKEN = {
    "syntax": '{"version": 3,\n,}',
    "list": "[]",
    "deep": "[" * 100_000,
    "includes itself": {"include": ["CMakePresets.json"]},
    "includes nothing": {"include": ["absent\0.json"]},
    "presets": {"configurePresets": {"name": "a"}},
    "nameless": {"configurePresets": [{}]},
    "variables": {"configurePresets": [{"name": "a", "cacheVariables": []}]},
    "parent": {"configurePresets": [{"name": "a", "inherits": [{}]}]},
    "cycle": {"configurePresets": [{"name": "a", "inherits": "b"}, {"name": "b", "inherits": "a"}]},
}


def test_broken_presets_get_a_finding_or_a_sentence(machine, cuda):
    machine.check_out("like-caffe")
    make_nccl(machine.home / "sdk/nccl")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL)
    for content in BROKEN.values():
        text = content if isinstance(content, str) else json.dumps({"version": 6, **content})
        write(machine.source / "CMakePresets.json", text)
        assert machine.run(["cmake", "--list-presets"], cwd=machine.source).returncode
        report = machine.diagnose("--want", "nccl")
        assert "presets-invalid" in ids(report, "warning")
        assert report["fix"]
    refused = machine.doctor("fix", machine.build, "--want", "nccl", "--preset")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)


def test_variables_that_never_finish_expanding_make_a_preset_unusable(tmp_path):
    doubling = {f"V{n}": f"$env{{V{n + 1}}}" * 2 for n in range(60)} | {"V60": "x"}
    looping = {"A": "$env{B}", "B": "$env{A}"}
    presets = ({"name": name, "environment": env} for name, env in (("a", doubling), ("b", looping), ("c", {})))
    write_presets(tmp_path / "CMakePresets.json", *presets)
    assert [preset.name for preset in usable_presets(str(tmp_path), {})] == ["c"]


def test_key_lines_are_not_misled_by_strings():
    lines = key_lines('{"a": "[{,\\":",\n"b": [1, {\n"c"\n: 2,\n"d": 3}]}')
    assert lines == {("a",): 1, ("b",): 2, ("b", 1, "c"): 3, ("b", 1, "d"): 5}
