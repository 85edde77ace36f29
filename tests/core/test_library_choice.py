"""An install is weighed by all that it brings, and by what the sources call."""

import json

import pytest

from probes.preprocessor import Macro, compiled
from tests.support.elf import write_shared_object
from tests.support.installs import link, make_cudnn, make_nccl, make_toolkit, write
from tests.support.workstation import ids


@pytest.fixture
def caffe(machine, cuda):
    machine.check_out("like-caffe")
    return [f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DCUDA_ARCH_NAME=Pascal"]


def add_protobuf(prefix, soname):
    write(prefix / "include/google/protobuf/message.h")
    write(prefix / "bin/protoc", executable=True)
    write_shared_object(prefix / "lib/libprotobuf.so", soname=f"libprotobuf.so.{soname}")
    return prefix


def bound_to(prefix):
    return ["-DUSE_NCCL=ON", f"-DNCCL_INCLUDE_DIR={prefix}/include", f"-DNCCL_LIBRARIES={prefix}/lib/libnccl.so"]


@pytest.mark.parametrize("in_use", [False, True])
def test_an_install_whose_other_headers_hide_the_systems_is_left(machine, caffe, in_use):
    system = add_protobuf(machine.sysroot / "usr", 32)
    crowded = add_protobuf(make_nccl(machine.home / "envs/ml", "2.30.1"), 40)
    lean = make_nccl(machine.home / "sdk/nccl")
    machine.configure(*caffe, f"-DProtobuf_INCLUDE_DIR:PATH={system}/include", *bound_to(crowded) * in_use)
    before, _ = machine.cure("--want", "nccl")
    assert "protobuf headers" in json.dumps(before) and ("headers-shadowed" in ids(before)) == in_use
    assert machine.cached("NCCL_INCLUDE_DIR") == f"{lean}/include"


def test_headers_of_the_same_interface_raise_no_alarm(machine, caffe):
    system = add_protobuf(machine.sysroot / "usr", 32)
    crowded = add_protobuf(make_nccl(machine.home / "envs/ml"), 32)
    machine.configure(*caffe, f"-DProtobuf_INCLUDE_DIR:PATH={system}/include", *bound_to(crowded))
    assert not ids(machine.diagnose())


def test_an_install_inside_another_toolkit_is_passed_over(machine, caffe):
    make_nccl(make_toolkit(machine.home / "sdk/cuda-12.1", "12.1", "flat"), "2.30.1")
    machine.configure(*caffe)
    assert "among the headers of CUDA 12.1" in json.dumps(machine.diagnose("--want", "nccl"))


def test_a_library_that_needs_a_newer_cxx_runtime_does_not_link_and_is_replaced(machine, caffe):
    new, old = make_nccl(machine.home / "envs/new", "2.30.1"), make_nccl(machine.home / "sdk/nccl")
    runtime = new / "runtime/libstdc++.so.6"
    script = write(new / "runtime/versions", "CXXABI_1.3.99 { future; };")
    sources = write(new / "a.c", "void future(void) {}"), write(new / "b.c", "int ncclGetVersion() { future(); }")
    library = new / "lib/libnccl.so.2.30.1"
    for words in (
        [sources[0], f"-Wl,-soname,{runtime.name},--version-script,{script}", "-o", runtime],
        ["-w", "-std=c89", sources[1], runtime, "-Wl,-soname,libnccl.so.2", "-o", library],
    ):
        assert machine.run(["cc", "-shared", "-fPIC", *words]).returncode == 0
    machine.configure(*caffe, *bound_to(new))
    program = write(new / "main.cpp", '#include "include/nccl.h"\nint main() { ncclGetVersion(new int); }')
    assert "CXXABI_1.3.99" in machine.run(["c++", program, library]).stderr
    before, _ = machine.cure()
    assert ids(before) == ["runtime-too-old"] and machine.cached("NCCL_INCLUDE_DIR") == f"{old}/include"


def port(machine, calls):
    with (machine.source / "cmake/Cuda.cmake").open("a") as listfile:
        listfile.write("# cudnn_version.h\n")
    write(machine.source / "src/caffe/layers/cudnn_conv_layer.cpp", f"#ifdef USE_CUDNN\n{calls}\n#endif\n")


def cudnn(prefix, version, *functions):
    with (make_cudnn(prefix, version) / "include/cudnn.h").open("a") as header:
        header.writelines(f"int {name}(void);\n" for name in ("cudnnCreate", *functions))


@pytest.mark.parametrize(
    ("calls", "chosen"),
    [
        ("CUDNN_CHECK(cudnnSetRNNDescriptor_v6(x));", "8"),
        ("CUDNN_CHECK(cudnnUnheardOf(x));", "8"),
        ("#if CUDNN_VERSION < 90000\nCUDNN_CHECK(cudnnSetRNNDescriptor_v6(x)); CHECK(cudnnUnheardOf(x));\n#endif", "9"),
        ("// CUDNN_CHECK(cudnnUnheardOf(x));\ncudnnOurOwn(x);", "9"),
        ("#define cudnnUnheardOf cudnnCreate\nCUDNN_CHECK(cudnnUnheardOf(x));", "9"),
    ],
)
def test_a_release_is_judged_by_the_functions_that_the_sources_call(machine, caffe, calls, chosen):
    port(machine, f"CUDNN_CHECK(cudnnCreate(x));\n{calls}")
    cudnn(machine.home / "sdk/8", "8.9.7", "cudnnSetRNNDescriptor_v6", "cudnnUnheardOf")
    cudnn(machine.home / "sdk/9", "9.1.0")
    report = machine.diagnose("--want", "cudnn", path=machine.source)
    assert f"-DCUDNN_INCLUDE={machine.home}/sdk/{chosen}/include" in report["fix"]["argv"]


def test_the_card_limits_the_choice_and_the_advice(machine, caffe):
    port(machine, "")
    make_cudnn(machine.home / "sdk/new", "9.12.0")
    asking = ("--want", "cudnn", "--gpu")
    assert machine.diagnose(*asking, "7.5", path=machine.source)["fix"]
    text = json.dumps(machine.diagnose(*asking, "7.0", path=machine.source))
    assert "does not run on sm_70" in text and "'cudnn<9.11'" in text and "libcudnn9-dev" not in text


def test_a_missing_library_is_installed_where_the_command_expects_it(machine, caffe):
    wheel = make_nccl(machine.home.parent / "index", wheel=True).parents[1]
    link(machine.bin / "cp", "/bin/cp")
    link(machine.bin / "mkdir", "/bin/mkdir")
    write(machine.bin / "pip", f'#!/bin/sh\nmkdir -p "$4" && cp -r {wheel}/. "$4"\n', executable=True)
    machine.configure(*caffe)
    report = machine.diagnose("--want", "nccl")
    assert report["fix"] is None and [step["kind"] for step in report["steps"]] == ["install", "configure"]
    script = " && ".join([*(step["command"] for step in report["steps"]), f"cmake --build {machine.build}"])
    assert machine.run(["sh", "-c", script]).returncode == 0
    assert not ids(machine.diagnose("--want", "nccl"))


@pytest.mark.parametrize("situation", [(), ("--gpu", "6.1"), ("--gpu", "12.0"), ("--driver", "535.54")])
def test_the_toolkit_to_install_is_then_accepted(machine, situation):
    machine.check_out("like-caffe")
    write(machine.bin / "conda", executable=True)
    asking = ("--want", "cuda", *situation)
    command = machine.diagnose(*asking, path=machine.source)["steps"][0]["command"].split()
    make_toolkit(machine.home / command[3], command[-1].removeprefix("cuda-toolkit="), "conda")
    assert f"-DCUDA_TOOLKIT_ROOT_DIR={command[3]}" in machine.diagnose(*asking, path=machine.source)["fix"]["argv"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#if V >= 8000\na\n#elif V\nb\n#else\nc\n#endif\nd", "a d"),
        ("#if OTHER\na\n#else\nb\n#endif", ""),
        ("#if OTHER || V > 1\na\n#endif\n#if OTHER && !V\n#else\nb\n#endif", "a b"),
        ("#if V < 1\n#define NEW\n#endif\n#ifndef NEW\na\n#endif", "a"),
        ("#if OTHER\n#define NEW\n#endif\n#ifndef NEW\na\n#endif", ""),
        ("#if AT_LEAST(9)\na\n#elif AT_LEAST(8)\nb\n#endif", "b"),
        ('/* a */ "b" // c\n#endif\n#if (((\nd', ""),
    ],
)
def test_only_what_is_certainly_compiled_counts(text, words):
    macros = {"V": Macro("(8 * 1000 + 907)"), "AT_LEAST": Macro("(V >= major * 1000)", ("major",))}
    assert " ".join(compiled(text, macros)).split() == words.split()


def test_a_toolkit_made_of_wheels_serves_find_cuda(machine):
    machine.check_out("like-caffe")
    toolkit = make_toolkit(machine.home / "venv", "12.4", "wheel")
    machine.configure("-DCUDA_ARCH_NAME=Pascal")
    machine.cure("--want", "cuda")
    assert machine.cached("CUDA_cublas_LIBRARY") == f"{toolkit}/lib/libcublas.so.12"
