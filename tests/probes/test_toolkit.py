import shutil

import pytest

from probes.model import CompilerLimits
from probes.nvcc import offer_of
from probes.toolkit import inspect_toolkit
from tests.support.elf import THIS_CPU, write_shared_object
from tests.support.installs import SITE_PACKAGES, TARGETS, link, make_toolkit, write


@pytest.mark.parametrize("layout", ["runfile", "flat", "conda", "debian", "wheel"])
def test_every_path_in_a_toolkit_gives_the_same_record(tmp_path, layout):
    prefix = make_toolkit(tmp_path / "usr" if layout == "debian" else tmp_path / "x", "13.0", layout)
    toolkit = inspect_toolkit(str(prefix))
    assert (toolkit.prefix, toolkit.version, toolkit.nvcc) == (str(prefix), "13.0", f"{prefix}/bin/nvcc")
    assert (toolkit.nvcc_version, toolkit.cpu, toolkit.limits) == ("13.0", THIS_CPU, (15, 20, 1920, 1949))
    paths = [toolkit.include_dir, *toolkit.library_dirs, *toolkit.libraries.values(), *prefix.rglob("nvcc")]
    for path in (*paths, *prefix.glob("targets/*"), f"{prefix}/", link(tmp_path / "alias", prefix)):
        assert inspect_toolkit(str(path)) == toolkit, path


@pytest.mark.parametrize("line", ['exec "{}" "$@"', "exec '{}' -ccbin g++ \"$@\"", 'NVCC="{}"\n"$NVCC" "$@"'])
def test_a_wrapper_leads_to_the_toolkit_but_its_directory_is_none(tmp_path, line):
    prefix = make_toolkit(tmp_path / "local/cuda 12")
    wrapper = write(tmp_path / "local/bin/nvcc", "#!/bin/sh\n" + line.format(prefix / "bin/nvcc"))
    assert inspect_toolkit(str(wrapper)).prefix == str(prefix)
    assert inspect_toolkit(str(tmp_path / "local")) is None


def test_a_wrapper_that_cannot_be_read_leads_nowhere(tmp_path):
    prefix = make_toolkit(tmp_path / "x")
    for script in (f'exec "$STAGE"{prefix}/bin/nvcc', f"exec {tmp_path}/bin/nvcc"):
        assert inspect_toolkit(str(write(tmp_path / "bin/nvcc", f"#!/bin/sh\n{script}\n"))) is None


@pytest.mark.parametrize("path", ["", "/no/such", "CUDA_TOOLKIT_ROOT_DIR-NOTFOUND", "a\0b"])
def test_no_path_no_toolkit(path):
    assert inspect_toolkit(path) is None


def test_stubs_and_dangling_links_are_not_libraries(tmp_path):
    prefix = make_toolkit(tmp_path, without=("cublas", "curand", "nvcc"))
    write_shared_object(prefix / "lib64/stubs/libcublas.so")
    (prefix / "lib64/libcurand.so").symlink_to("gone")
    toolkit = inspect_toolkit(str(prefix))
    assert (toolkit.missing, toolkit.nvcc) == (("cublas", "curand"), None)


def test_an_nvcc_of_another_release_shows(tmp_path):
    prefix = make_toolkit(tmp_path, "12.4")
    write_shared_object(prefix / "bin/nvcc", strings=["x" * 65_500, "Cuda compilation tools, release 11.8, V11.8.89"])
    toolkit = inspect_toolkit(str(prefix))
    assert (toolkit.version, toolkit.nvcc_version) == ("12.4", "11.8")


def test_limits_come_from_conditions_and_otherwise_from_the_table(tmp_path):
    header = make_toolkit(tmp_path, "12.4") / "include/crt/host_config.h"
    write(
        header,
        "#if (__GRCO_CLANG_COMPILER__ == 1) && ((__clang_major__ < 16) || (__clang_major__ > 30))\n"
        "#if __GNUC__ >= 4\n#if __GNUC__ > 9\n#endif /* __GNUC__ > 8 */\n"
        "#if (__clang_major__ >= 12) || (__clang_major__ < 3)\n#if _MSC_VER >= 1500\n",
    )
    assert inspect_toolkit(str(tmp_path)).limits == CompilerLimits(9, 11, 1910, 1949)


def test_a_toolkit_for_another_processor(tmp_path):
    assert inspect_toolkit(str(make_toolkit(tmp_path, cpu="ppc64le"))).cpu == "ppc64le"


def test_the_native_target_is_described_when_there_are_two(tmp_path):
    make_toolkit(tmp_path, layout="conda", cpu="ppc64le")
    toolkit = inspect_toolkit(str(make_toolkit(tmp_path, layout="conda")))
    assert toolkit.include_dir == f"{tmp_path}/targets/{TARGETS[THIS_CPU]}/include"


def test_condas_old_runtime_package(tmp_path):
    write(tmp_path / "conda-meta/history")
    link(tmp_path / "lib/libcudart.so", write_shared_object(tmp_path / "lib/libcudart.so.11.3.109"))
    toolkit = inspect_toolkit(str(tmp_path))
    assert (toolkit.version, toolkit.nvcc, toolkit.include_dir) == ("11.3", None, None)


def test_the_wheels_of_cuda_12_are_one_toolkit_without_nvcc(tmp_path):
    nvidia = tmp_path / SITE_PACKAGES / "nvidia"
    shutil.copytree(make_toolkit(tmp_path / "donor") / "include", nvidia / "cuda_runtime/include")
    cublas = write_shared_object(nvidia / "cublas/lib/libcublas.so.12")
    toolkit = inspect_toolkit(str(cublas))
    assert (toolkit.prefix, toolkit.nvcc) == (f"{nvidia}/cuda_runtime", None)
    assert toolkit.libraries == {"cublas": str(cublas)}


def test_extras_belong_to_the_toolkit_and_other_parts_of_an_environment_do_not(tmp_path):
    cupti = write_shared_object(make_toolkit(tmp_path / "a") / "extras/CUPTI/lib64/libcupti.so")
    assert inspect_toolkit(str(cupti)).prefix == f"{tmp_path}/a"
    other = write_shared_object(make_toolkit(tmp_path / "b", layout="conda") / "lib/ollama/libcudart.so.11")
    assert inspect_toolkit(str(other)) is None


def test_the_architectures_inside_nvcc_beat_the_table(tmp_path):
    prefix = make_toolkit(tmp_path / "cuda", "13.0")
    assert offer_of(inspect_toolkit(str(prefix))).refused(["70", "90a", "90f", "107", "120f"]) == ["70", "90f", "107"]
    prefix = make_toolkit(tmp_path / "other", "13.0")
    names = ["compute_80", "compute_107", "compute_107a", "compute_%d", "sm_20"]
    write_shared_object(prefix / "bin/nvcc", strings=["Cuda compilation tools, release 13.0, V13.0.1", *names])
    assert offer_of(inspect_toolkit(str(prefix)))[1:] == ((80, 107), {"107a"}, True)


def test_the_clang_limit_is_not_that_of_another_system(tmp_path):
    prefix = make_toolkit(tmp_path / "cuda", "13.0")
    header = prefix / "include/crt/host_config.h"
    other = "\n#if defined(__HORIZON__)\n#if (__clang_major__ >= 18) || (__clang_major__ < 3)\n#error\n#endif\n#endif\n"
    write(header, other + header.read_text())
    assert inspect_toolkit(str(prefix)).limits.max_clang == 20
