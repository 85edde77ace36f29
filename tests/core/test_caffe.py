"""Break a project that decides as Caffe does, take the doctor's command, and see that it worked."""

import json
import shutil

import pytest

from tests.support.installs import make_cudnn, make_nccl, make_toolkit, write
from tests.support.workstation import ids, states

PASCAL = "-DCUDA_ARCH_NAME=Pascal"


@pytest.fixture(autouse=True)
def checkout(machine):
    machine.check_out("like-caffe")


@pytest.fixture
def gpu(cuda):
    return [f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL]


@pytest.fixture
def nccl(machine):
    return make_nccl(machine.home / "sdk/nccl-2.26")


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_makefile_config_is_not_read_by_cmake(machine, gpu, nccl, generator):
    write(machine.source / "Makefile.config", "# USE_CUDNN := 1\nUSE_NCCL := 1\n")
    machine.configure("-G", generator, *gpu, "-DUSE_EXTRAS=OFF")
    before, after = machine.cure()
    assert ids(before) == ["setting-ignored"]
    evidence = before["findings"][0]["because"][0]
    assert (evidence["file"], evidence["line"]) == ("Makefile.config", 2)
    assert (states(before)["nccl"], states(after)["nccl"]) == ("off", "on")
    assert machine.cached("USE_EXTRAS") == "OFF"


def test_environment_is_not_read_by_cmake(machine, gpu, nccl):
    machine.env["USE_NCCL"] = "1"
    machine.configure(*gpu)
    assert ids(machine.cure()[0]) == ["setting-ignored"]


def test_windows_script_counts_only_where_it_was_edited(machine, gpu, nccl):
    script = (
        "if DEFINED APPVEYOR (\n if NOT DEFINED CPU_ONLY set CPU_ONLY=1\n if NOT DEFINED USE_NCCL set USE_NCCL={}\n"
    )
    script += " if !WITH_CUDA! == 1 (\n  set USE_NCCL=1\n )\n)\n"
    write(machine.source / "scripts/build_win.cmd", script.format(0))
    machine.configure(*gpu, "-DUSE_CUDNN=OFF")
    report = machine.diagnose()
    assert ids(report) + ids(report, "warning") == []
    write(machine.source / "scripts/build_win.cmd", script.format(1))
    assert ids(machine.cure()[0]) == ["setting-ignored"]


def test_a_flag_given_to_cmake_outweighs_an_old_makefile_config(machine):
    write(machine.source / "Makefile.config", "USE_NCCL := 1\n")
    machine.configure("-DCPU_ONLY=ON")
    report = machine.diagnose()
    assert (ids(report), ids(report, "warning")) == ([], ["setting-ignored"])


def test_what_is_simply_off_gets_a_note_whose_overrides_work(machine, gpu, nccl):
    machine.configure(*gpu, "-DUSE_CUDNN=OFF")
    report = machine.diagnose()
    assert report["fix"] is None
    machine.configure(*next(one for one in report["findings"] if "NCCL" in one["title"])["overrides"])
    assert states(machine.diagnose())["nccl"] == "on"


@pytest.mark.parametrize("name", ["nccl", "USE_NCCL", "WITH_NCCL", "USE_NCCL=1"])
def test_a_feature_is_wanted_under_any_name(machine, gpu, nccl, name):
    machine.configure(*gpu)
    assert ids(machine.diagnose("--want", name)) == ["default-off"]


@pytest.mark.parametrize("typo", ["WITH_NCCL", "use_nccl", "USE_NCLL", "DUSE_NCCL"])
def test_misspelt_flag(machine, gpu, nccl, typo):
    machine.configure(*gpu, f"-D{typo}=ON", f"-DCMAKE_PREFIX_PATH={nccl}")
    before, _ = machine.cure()
    assert before["fix"]["argv"][5:] == [f"-U{typo}", "-DUSE_NCCL=ON"]


def test_parent_flag_partial_toolkit_and_architectures_at_once(machine, cuda, nccl):
    make_toolkit(machine.home / "sdk/cuda-12.8", "12.8", without=("cublas",))
    machine.configure("-DCPU_ONLY=ON", "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={nccl}")
    before, after = machine.cure()
    assert ids(before) == ["parent-off"]
    assert after["features"]["cuda"]["version"] == "12.4"
    assert machine.cached("CUDA_ARCH_BIN") == "50 60 61"


def test_partial_toolkit_is_replaced_by_a_conda_one(machine):
    partial = make_toolkit(machine.home / "sdk/cuda-12.8", "12.8", without=("cublas", "curand"))
    conda = make_toolkit(machine.home / "envs/cuda", layout="conda")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={partial}", PASCAL, ok=False)
    assert ids(machine.cure()[0]) == ["toolkit-incomplete"]
    assert machine.cached("CUDA_NVCC_EXECUTABLE") == f"{conda}/bin/nvcc"


def test_two_toolkits_mixed(machine, gpu, cuda):
    other = make_toolkit(machine.home / "sdk/cuda-11.8", "11.8")
    machine.configure(*gpu)
    machine.configure(f"-DCUDA_NVCC_EXECUTABLE={other}/bin/nvcc")
    assert ids(machine.cure()[0]) == ["toolkits-mixed"]
    assert machine.cached("CUDA_NVCC_EXECUTABLE") == f"{cuda}/bin/nvcc"


def test_mistyped_root(machine, cuda):
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={machine.home}/skd/cuda-12.4", PASCAL)
    before, _ = machine.cure()
    assert f"a typo for {cuda}?" in before["findings"][0]["because"][0]["text"]


def test_library_that_was_removed_since(machine, gpu, nccl):
    old = make_nccl(machine.home / "sdk/nccl-2.18", "2.18.1")
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={old}")
    shutil.rmtree(old)
    assert ids(machine.cure()[0]) == ["path-missing"]


def test_wheel_is_named_by_its_file(machine, gpu):
    wheel = make_nccl(machine.home / "venv", wheel=True)
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={wheel}", ok=False)
    before, _ = machine.cure()
    assert before["fix"]["argv"][5:] == [f"-DNCCL_LIBRARIES={wheel}/lib/libnccl.so.2"]


def test_preference_is_named_then_complete_then_newest(machine, gpu, nccl):
    make_nccl(machine.home / "sdk/nccl-2.20", "2.20.1")
    make_nccl(machine.home / "venv", "2.28.3", wheel=True)
    machine.configure(*gpu)
    assert f"-DNCCL_INCLUDE_DIR={nccl}/include" in machine.diagnose("--want", "nccl")["fix"]["argv"]
    machine.env["VIRTUAL_ENV"] = str(machine.home / "venv")
    assert "site-packages" in machine.diagnose("--want", "nccl")["fix"]["argv"][-1]


def test_wrong_cuda_is_a_warning_until_something_better_is_installed(machine, gpu):
    other = make_nccl(machine.home / "sdk/nccl-cu11", "2.20.1", cuda="11.8")
    machine.configure(*gpu, "-DUSE_CUDNN=OFF", "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={other}")
    report = machine.diagnose()
    assert (ids(report), ids(report, "warning")) == ([], ["cuda-mismatch"])
    make_nccl(machine.home / "sdk/nccl-cu12")
    assert ids(machine.cure()[0]) == ["cuda-mismatch"]


def test_library_that_cannot_load_has_no_command(machine, gpu):
    other = make_nccl(machine.home / "sdk/nccl-cu11", "2.14.3", cuda="11.2", needs=("libcudart.so.11.0",))
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={other}")
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["cuda-mismatch"], None)


def test_nothing_installed_gives_advice_and_the_flags_for_afterwards(machine, gpu):
    machine.configure(*gpu)
    report = machine.diagnose("--want", "nccl")
    assert report["fix"] is None
    advice = next(one for one in report["findings"] if one["id"] == "library-not-found")
    assert "nvidia-nccl-cu12" in advice["help"]
    prefix = make_nccl(machine.home / "new")
    machine.configure(*(word.replace("<NCCL_DIR>", str(prefix)) for word in advice["overrides"]))
    assert states(machine.diagnose())["nccl"] == "on"


def test_cudnn_too_new_and_header_from_another_install(machine, gpu):
    new, old = make_cudnn(machine.home / "sdk/cudnn-8"), make_cudnn(machine.home / "sdk/cudnn-7", "7.6.5", "10.2")
    machine.configure(*gpu, f"-DCMAKE_PREFIX_PATH={new}", ok=False)
    assert ids(machine.diagnose()) == ["library-too-new"]
    machine.configure(f"-DCUDNN_INCLUDE={old}/include")
    before, after = machine.cure()
    assert ids(before) == ["header-library-mismatch"]
    assert after["features"]["cudnn"]["version"] == "7.6.5"


def test_cudnn_that_was_only_stumbled_upon_is_turned_off_unless_wanted(machine):
    cuda = make_toolkit(machine.home / "sdk/cuda", layout="flat")
    make_cudnn(cuda)
    (cuda / "lib64/libcudnn.so").symlink_to(cuda / "lib/libcudnn.so")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL, ok=False)
    assert machine.diagnose("--want", "cudnn")["fix"] is None
    assert machine.cure()[0]["fix"]["argv"][5:] == ["-DUSE_CUDNN=OFF"]


def test_default_on_flag_without_effect_is_a_warning_and_a_hint_makes_it_an_error(machine, gpu):
    cudnn = make_cudnn(machine.home / "sdk/cudnn-7", "7.6.5", "10.2")
    machine.configure(*gpu)
    assert ids(machine.diagnose(), "warning") == ["no-effect"]
    machine.configure(f"-DCUDNN_ROOT={cudnn}")
    assert ids(machine.cure()[0]) == ["library-not-found"]


@pytest.mark.parametrize(
    ("given", "gpus", "real", "ptx"),
    [
        ([], [], "50 60 61", "61"),
        ([], ["--gpu", "a100"], "80", "80"),
        ([], ["--gpu", "12.0"], "90", "90"),
        (["-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=35 75"], [], "75", "50"),
        (["-DCMAKE_CUDA_ARCHITECTURES=86"], [], "86", "86"),
    ],
)
def test_architectures(machine, cuda, given, gpus, real, ptx):
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", *given)
    assert ids(machine.cure(*gpus)[0]) == ["architecture-unsupported"]
    assert (machine.cached("CUDA_ARCH_BIN"), machine.cached("CUDA_ARCH_PTX")) == (real, ptx)


def test_unknown_gpu_family(machine, cuda):
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Turing", ok=False)
    assert ids(machine.cure()[0]) == ["architecture-invalid"]
    assert machine.cached("CUDA_ARCH_BIN") == "75"


def test_cmake_4_refuses_an_old_project(machine, gpu, nccl):
    if int(machine.run(["cmake", "--version"]).stdout.split()[2][0]) < 4:
        pytest.skip("needs CMake 4")
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace("VERSION 3.10", "VERSION 2.8.7"))
    machine.configure(*gpu, "-DUSE_NCCL=ON", ok=False)
    before, after = machine.cure()
    assert (before["project"]["id"], ids(before)) == ("caffe", ["cmake-too-new"])
    assert states(after)["nccl"] == "on"


def test_first_configure_from_the_source_tree(machine, cuda, nccl):
    machine.build = machine.source / "build"
    before, after = machine.cure("--want", "nccl", path=machine.source)
    assert ids(before) == ["not-configured"]
    assert (states(after)["cuda"], states(after)["nccl"]) == ("on", "on")
    assert machine.diagnose(path=machine.source)["build_dir"] == str(machine.build)


def test_first_configure_without_any_toolkit_is_for_the_cpu(machine):
    machine.build = machine.source / "build"
    assert machine.cure(path=machine.source)[0]["fix"]["argv"][5:] == ["-DCPU_ONLY=ON"]


def test_stale_generated_files_are_not_believed(machine, gpu, nccl):
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={nccl}")
    machine.configure("-UNCCL_*", "-UCMAKE_PREFIX_PATH", ok=False)
    assert states(machine.diagnose())["nccl"] == "off"


@pytest.mark.parametrize("breakage", ["message(FATAL_ERROR no)", "add_dependencies(caffe nothing)"])
def test_failure_of_unknown_cause_gets_no_command(machine, gpu, nccl, breakage):
    machine.configure(*gpu)
    with (machine.source / "CMakeLists.txt").open("a") as top:
        top.write(f"cmake_policy(SET CMP0046 NEW)\n{breakage}\n")
    machine.configure(ok=False)
    report = machine.diagnose("--want", "nccl")
    assert "configure-failed" in ids(report)
    assert report["fix"] is None


def test_fork_without_the_option(machine, gpu):
    top = machine.source / "CMakeLists.txt"
    top.write_text(top.read_text().replace("NCCL", "OTHER"))
    machine.configure(*gpu, "-DUSE_NCCL=ON")
    report = machine.diagnose()
    assert (ids(report), report["fix"]) == (["feature-unavailable"], None)


def test_fork_with_entries_of_its_own_raises_no_alarm(machine, gpu, nccl):
    top = machine.source / "CMakeLists.txt"
    top.write_text(
        top.read_text().replace("NCCL_INCLUDE_DIR", "COLLECTIVES_H").replace("NCCL_LIBRARIES", "COLLECTIVES")
    )
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={nccl}")
    report = machine.diagnose()
    assert (ids(report), states(report)["nccl"]) == ([], "on")


def test_nvcaffe_takes_nccl_where_it_finds_it(machine, gpu, nccl):
    top = machine.source / "CMakeLists.txt"
    text = top.read_text().replace(' CACHE STRING "Version"', "").replace("NCCL_LIBRARIES", "NCCL_LIBRARY")
    text = text.replace('option(USE_NCCL "Train on several GPUs" OFF)', 'set(USE_NCCL NONE CACHE STRING "")')
    text = text.replace("    message(FATAL_ERROR", "    add_subdirectory(src/caffe)\n    return()\n    message(")
    top.write_text(text)
    machine.configure(*gpu, "-DUSE_CUDNN=OFF")
    report = machine.diagnose()
    assert (report["project"]["id"], ids(report), ids(report, "warning")) == ("nvcaffe", [], ["no-effect"])
    assert f"-DNCCL_LIBRARY={nccl}/lib/libnccl.so" in machine.cure("--want", "nccl")[0]["fix"]["argv"]


def test_a_copy_of_the_cache_is_local_until_the_build_is_gone(machine, gpu, nccl):
    machine.configure(*gpu)
    copy = shutil.copy(machine.build / "CMakeCache.txt", machine.home / "attached.txt")
    piped = machine.doctor("-", "--json", input=copy.read_text())
    assert json.loads(piped.stdout)["local"] is True
    shutil.rmtree(machine.build)
    report = machine.diagnose("--want", "nccl", path=copy)
    assert (report["local"], report["fix"]["placeholders"]) == (False, ["<NCCL_DIR>"])
    assert str(nccl) not in json.dumps(report)


def test_awkward_directory_names_survive_the_shell(machine, gpu):
    make_nccl(machine.home / "sdk/it's [bold]nccl é & co")
    machine.build = machine.home / "my build é"
    machine.configure(*gpu)
    assert states(machine.cure("--want", "nccl")[1])["nccl"] == "on"


@pytest.mark.parametrize("flags", ["-O2 -gencode arch=compute_35,code=sm_35", "-arch=sm_30;-O2"])
def test_architecture_in_nvccs_own_flags(machine, gpu, flags):
    machine.configure(*gpu, f"-DCUDA_NVCC_FLAGS={flags}")
    assert machine.cure()[0]["fix"]["argv"][5:] == ["-DCUDA_NVCC_FLAGS=-O2"]


def test_host_compiler_that_is_not_there(machine, gpu):
    machine.configure(*gpu, f"-DCUDA_HOST_COMPILER={machine.bin}/gcc-7")
    assert ids(machine.cure()[0]) == ["path-missing"]


def test_relative_path_that_cmake_leaves_as_it_is(machine, gpu, nccl):
    relative = "-DNCCL_LIBRARIES:FILEPATH=sdk/nccl-2.26/lib/libnccl.so"
    machine.configure(*gpu, "-DUSE_NCCL=ON", f"-DNCCL_INCLUDE_DIR={nccl}/include", relative)
    assert ids(machine.cure()[0]) == ["path-missing"]


@pytest.mark.parametrize("relocate", [shutil.copytree, shutil.move])
def test_copied_or_moved_build_gets_no_command_for_the_other_directory(machine, gpu, nccl, relocate):
    machine.configure(*gpu, "-DUSE_CUDNN=OFF")
    elsewhere = relocate(machine.build, machine.home / "elsewhere")
    report = machine.diagnose("--want", "nccl", path=elsewhere)
    assert ids(report)[0] == "build-moved"
    assert str(machine.build) not in report["fix"]["argv"]


def test_dependency_further_on_that_is_not_installed_means_no_command(machine, gpu, nccl):
    write(machine.source / "cmake/Dependencies.cmake", "find_package(MKL REQUIRED)")
    machine.configure(*gpu, "-DUSE_NCCL=ON", "-DBLAS=mkl", ok=False)
    report = machine.diagnose()
    assert ("dependency-missing" in ids(report), report["fix"]) == (True, None)
