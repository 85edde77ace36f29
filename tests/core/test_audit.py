"""What the plain diagnosis sees in the generated commands and the cached programs of any project."""

import shutil

import pytest

from doctor.cmake.cache import Cache, Entry
from doctor.fix.command import arguments, combined
from doctor.model.report import Edit
from tests.support.elf import write_shared_object
from tests.support.installs import link, make_nccl, make_toolkit, write
from tests.support.workstation import ids, states


def project(machine, text, *arguments, language="C", ok=True):
    write(machine.source / "a.c", "int a;\n")
    write(machine.source / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.18)\nproject(app {language})\n{text}\n")
    machine.configure(*arguments, ok=ok)


def after_its_command(machine, finding, *arguments):
    report = machine.diagnose(*arguments)
    assert ids(report) == [finding]
    done = machine.run(["sh", "-c", report["fix"]["command"]])
    assert done.returncode == 0, done.stderr
    assert not ids(machine.diagnose(*arguments))


def install(prefix, name, major):
    write(prefix / f"include/{name}/{name}.h")
    write_shared_object(prefix / f"lib/lib{name}.so", soname=f"lib{name}.so.{major}")
    write(prefix / f"bin/{name}c", "#!/bin/sh\n", executable=True)
    return prefix


@pytest.mark.parametrize("generator", ["-GNinja", "-GUnix Makefiles"])
@pytest.mark.parametrize("way", ["-DCMAKE_C_FLAGS=-O1 -I{}/include", "-DTHRUST_DIR={}/include"])
def test_headers_of_a_second_toolkit(machine, cuda, way, generator):
    other = make_toolkit(machine.home / "sdk/cuda-13.0", "13.0")
    code = "find_package(CUDAToolkit)\nadd_library(a SHARED a.c)\ntarget_link_libraries(a CUDA::cudart)\n"
    project(
        machine, code + "include_directories(${THRUST_DIR})", generator, f"-DCUDAToolkit_ROOT={cuda}", way.format(other)
    )
    after_its_command(machine, "toolkits-mixed")
    assert "cuda-13.0" not in (machine.build / "CMakeCache.txt").read_text()


def test_a_second_toolkit_in_cpath(machine, cuda):
    other = make_toolkit(machine.home / "sdk/cuda-13.0", "13.0")
    code = "find_package(CUDAToolkit)\nadd_library(a SHARED a.c)\ntarget_link_libraries(a CUDA::cudart)\n"
    project(machine, code, f"-DCUDAToolkit_ROOT={cuda}")
    machine.env["CPATH"] = f"{other}/include:/opt/mine"
    assert machine.diagnose()["fix"]["env"] == {"CPATH": "/opt/mine"}


@pytest.mark.parametrize(("major", "errors"), [(2, ["headers-shadowed"]), (1, [])])
def test_a_prefix_that_hides_another_librarys_headers(machine, major, errors):
    linked, crowded = install(machine.home / "one", "wire", 1), install(machine.home / "two", "wire", major)
    code = f"add_library(a SHARED a.c)\ntarget_link_libraries(a {linked}/lib/libwire.so)\n"
    project(machine, code + f"include_directories(SYSTEM {linked}/include)", f"-DCMAKE_C_FLAGS=-I{crowded}/include")
    assert ids(machine.diagnose()) == errors
    if errors:
        after_its_command(machine, errors[0])


@pytest.mark.parametrize("is_run", [True, False])
def test_a_generator_of_another_release_than_its_library(machine, is_run):
    old, new = install(machine.home / "one", "wire", 1), install(machine.home / "two", "wire", 2)
    code = "find_program(Wire_EXECUTABLE wirec)\nfind_library(Wire_LIBRARY wire)\n"
    code += "add_custom_target(made ALL ${Wire_EXECUTABLE})" * is_run
    project(machine, code, f"-DCMAKE_LIBRARY_PATH={old}/lib", f"-DCMAKE_PROGRAM_PATH={new}/bin", language="NONE")
    if is_run:
        after_its_command(machine, "tool-mismatch")
    assert not ids(machine.diagnose())


def test_a_cached_program_that_is_gone(machine):
    ninja = link(machine.home / "removed/ninja", machine.bin / "ninja")
    project(machine, "", "-GNinja", f"-DCMAKE_MAKE_PROGRAM={ninja}", language="NONE")
    shutil.rmtree(ninja.parent)
    after_its_command(machine, "path-missing")


CHOICE = """set(MATH Atlas CACHE STRING "")
set_property(CACHE MATH PROPERTY STRINGS "Atlas;Open")
if(MATH STREQUAL "Open" OR MATH STREQUAL "open")
endif()"""


def test_a_value_that_is_not_among_the_choices(machine):
    project(machine, CHOICE, "-DMATH=OpenBLAS", language="NONE")
    after_its_command(machine, "value-unknown")
    assert machine.cached("MATH") == "Open"
    machine.configure("-DMATH=open")
    assert not machine.diagnose()["findings"]


def caffe(machine, cuda):
    machine.check_out("like-caffe")
    return f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal"


def test_a_launcher_as_host_compiler(machine, cuda):
    launcher = write(machine.home / "bin/ccache", executable=True)
    machine.configure(*caffe(machine, cuda), f"-DCUDA_HOST_COMPILER={launcher}")
    after_its_command(machine, "host-compiler")


def test_an_exported_host_compiler_that_findcuda_has_yet_to_read(machine, cuda):
    machine.env["CUDAHOSTCXX"] = "/nowhere/g++-8"
    machine.configure(*caffe(machine, cuda), "-DCPU_ONLY=ON")
    assert "path-missing" in ids(machine.cure("--want", "cuda")[0])
    assert shutil.which(machine.cached("CUDA_HOST_COMPILER"))


def test_an_nvcc_behind_a_link(machine, cuda):
    write(cuda / "bin/nvcc.profile")
    machine.configure(*caffe(machine, cuda))
    machine.configure(f"-DCUDA_NVCC_EXECUTABLE={link(machine.home / 'bin/nvcc', cuda / 'bin/nvcc')}")
    after_its_command(machine, "nvcc-broken")


def test_a_new_nvcc_keeps_what_the_user_told_findcuda(machine, cuda):
    write(cuda / "bin/nvcc.profile")
    code = "find_package(CUDA REQUIRED)\ncuda_add_library(a a.c k.cu)"
    write(machine.source / "k.cu")
    project(machine, code, f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", language="C CXX")
    machine.configure(f"-DCUDA_NVCC_EXECUTABLE={link(machine.home / 'bin/nvcc', cuda / 'bin/nvcc')}")
    assert "CUDA_TOOLKIT_ROOT_DIR" not in machine.diagnose()["fix"]["command"]
    after_its_command(machine, "nvcc-broken")


def around_caffe(machine, cuda, text):
    settings = caffe(machine, cuda)
    make_nccl(machine.home / "sdk/nccl")
    inner = machine.source.rename(machine.home / "caffe")
    return inner, settings, text.replace("CAFFE", str(inner))


def test_caffe_under_add_subdirectory(machine, cuda):
    _, settings, text = around_caffe(machine, cuda, "add_subdirectory(CAFFE third/caffe)")
    project(machine, text, *settings)
    assert not ids(machine.diagnose())
    before, after = machine.cure("--want", "nccl")
    assert (before["project"]["name"], ids(before), states(after)["nccl"]) == ("app", ["default-off"], "on")


def test_a_parent_that_sets_the_option_gets_no_command(machine, cuda):
    _, settings, text = around_caffe(machine, cuda, 'set(USE_NCCL OFF CACHE BOOL "" FORCE)\nadd_subdirectory(CAFFE c)')
    project(machine, text, *settings)
    assert machine.diagnose("--want", "nccl")["fix"] is None


@pytest.mark.parametrize("generator", ["-GNinja", "-GUnix Makefiles"])
def test_a_flag_that_does_not_reach_an_external_project(machine, cuda, generator):
    _, settings, text = around_caffe(machine, cuda, "ExternalProject_Add(inner SOURCE_DIR CAFFE INSTALL_COMMAND true")
    given = " ".join((*settings, *machine.isolation))
    link(machine.bin / "true", shutil.which("true"))
    project(machine, f'option(USE_NCCL "" ON)\ninclude(ExternalProject)\n{text} CMAKE_ARGS {given})', generator)
    assert machine.run(["cmake", "--build", machine.build]).returncode == 0
    finding = next(one for one in machine.diagnose()["findings"] if one["id"] == "inner-build-differs")
    assert "USE_NCCL does not reach it" in finding["because"][-1]["text"]
    assert machine.doctor(machine.build).stdout.endswith("inner-build --want nccl\n")


def test_a_failure_names_its_notfound_and_ends_in_the_call_of_fix(machine):
    project(machine, "find_library(OTHER none)\nfind_package(Wire REQUIRED)", language="NONE", ok=False)
    text = machine.doctor(machine.build, "--gpu", "a100").stdout
    assert "Wire_DIR is NOTFOUND" in text
    assert "does not show why" not in text
    assert text.endswith(f"cmake-doctor fix {machine.build} --gpu a100\n")


def test_host_flags_reach_nvcc_before_the_projects_own(machine, cuda):
    other = make_toolkit(machine.home / "sdk/cuda-13.0", "13.0")
    machine.configure(*caffe(machine, cuda), f"-DCMAKE_CXX_FLAGS=-I{other}/include")
    after_its_command(machine, "toolkits-mixed")


def test_a_standard_that_only_the_host_compiler_gets(machine, cuda):
    machine.configure(*caffe(machine, cuda), "-DCMAKE_CXX_FLAGS=-std=c++14")
    if int(machine.run(["cc", "-dumpversion"]).stdout.partition(".")[0]) < 11:
        pytest.skip("needs a compiler whose default is C++17")
    after_its_command(machine, "host-compiler")
    assert machine.cached("CUDA_NVCC_FLAGS") == "-std=c++14"


def test_two_changes_to_the_same_flags_are_both_made():
    cache = Cache({"X_FLAGS": Entry("X_FLAGS", "STRING", "-a -b -a -c")})
    edits = [Edit("X_FLAGS", "-a -b -c"), Edit("X_FLAGS", "-a -a -c -d"), Edit("CMAKE_PREFIX_PATH", "/one")]
    edits.append(Edit("CMAKE_PREFIX_PATH", "/two"))
    assert arguments(combined(cache, edits)) == ("-DX_FLAGS=-a -c -d", "-DCMAKE_PREFIX_PATH=/one;/two")
