import re
import shutil
from pathlib import Path

import pytest

from tests.frontends.steps import PASCAL, finding, succeed, take_help
from tests.support.installs import link, make_nccl, make_toolkit, write
from tests.support.workstation import ids, states

MODULECMD = shutil.which("modulecmd")


@pytest.fixture
def cluster(machine):
    if not MODULECMD:
        pytest.skip("needs Environment Modules")
    machine.check_out("like-caffe")
    machine.apps = machine.home.parent / "apps"
    machine.env["MODULEPATH"] = str(machine.apps / "modulefiles")
    return machine


def add_module(cluster, name, prefix, root=None):
    """`root` is the Tcl that gives the prefix."""
    family = name.partition("/")[0]
    lines = [f"conflict {family}", f"set root {root or prefix}", f"setenv {family.upper()}_HOME $root"]
    lines += ["prepend-path PATH $root/bin"] * (prefix / "bin").is_dir() + ["prepend-path LD_LIBRARY_PATH $root/lib"]
    write(cluster.apps / "modulefiles" / name, "\n".join(["#%Module", *lines, ""]))
    return prefix


def in_shell(cluster, command):
    """Runs `module` commands, and keeps the environment that they leave."""
    define = f'module() {{ eval "$({MODULECMD} sh "$@")"; }}'
    printed = succeed(cluster, f"{define}; {command} && {shutil.which('env')} -0")
    cluster.env = dict(pair.split("=", 1) for pair in printed.split("\0") if pair)


def add_other_gcc(cluster):
    """Debian's second gcc, in a prefix that has gcc and g++ but no cc, as an installed gcc has."""
    default = Path(cluster.bin / "gcc").resolve()
    others = [
        path for path in sorted(Path("/usr/bin").glob("g++-[0-9]*")) if path.name[4:] != default.name.split("-")[-1]
    ]
    if not others:
        pytest.skip("needs a second g++")
    major = others[0].name[4:]
    link(cluster.apps / "gcc/bin/gcc", others[0].with_name(f"gcc-{major}"))
    link(cluster.apps / "gcc/bin/g++", others[0])
    add_module(cluster, f"gcc/{major}", cluster.apps / "gcc")
    return major


def test_cmake_takes_cc_whatever_gcc_is_loaded(cluster, cuda):
    major = add_other_gcc(cluster)
    add_module(cluster, f"gcc/{major}", cluster.apps / "gcc", root=f"[file join {cluster.apps} gcc]")
    in_shell(cluster, f"module load gcc/{major}")
    cluster.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL, "-DUSE_EXTRAS=OFF")
    assert cluster.cached("CMAKE_C_COMPILER").endswith("/cc")
    assert not ids(cluster.diagnose())
    succeed(cluster, ["cmake", "--build", cluster.build])
    take_help(cluster, "module-ignored")
    compiled = cluster.build / "src/caffe/CMakeFiles/caffe.dir/versions.c.o"
    assert re.search(rf"GCC: \(.*\) {major}\.", compiled.read_text("latin-1"))
    assert cluster.cached("USE_EXTRAS") == "OFF"
    assert "module-ignored" not in ids(cluster.diagnose(), "warning")


def test_a_toolkit_loaded_after_the_first_configure_takes_its_nccl_and_architectures_along(cluster):
    for cuda, nccl in (("11.8", "2.16.5"), ("12.4", "2.21.5")):
        add_module(cluster, f"cuda/{cuda}", make_toolkit(cluster.apps / f"cuda-{cuda}", cuda))
        write(cluster.apps / f"cuda-{cuda}/include/crt/host_config.h", "#if __GNUC__ > 99\n#error\n#endif\n")
        add_module(cluster, f"nccl/{nccl}", make_nccl(cluster.apps / f"nccl-{nccl}", nccl, cuda))
    in_shell(cluster, "module load cuda/11.8 nccl/2.16.5")
    old = ("-DUSE_NCCL=ON", f"-DCMAKE_PREFIX_PATH={cluster.apps}/nccl-2.16.5")
    cluster.configure(*old, "-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=35 70")
    assert not [one for one in cluster.diagnose()["findings"] if one["id"].startswith("module")]
    in_shell(cluster, "module purge && module load cuda/12.4")
    take_help(cluster, "module-ignored")
    report = cluster.diagnose()
    assert [report["features"][name]["version"] for name in ("cuda", "nccl")] == ["12.4", "2.21.5"]
    assert not ids(report)
    in_shell(cluster, re.search("`(.*)`", finding(report, "module-not-loaded")["help"])[1])
    assert not [one for one in cluster.diagnose()["findings"] if one["id"].startswith("module")]


def test_a_fix_from_modules_says_what_to_load(cluster):
    add_module(cluster, "cuda/12.4", make_toolkit(cluster.apps / "cuda"))
    add_module(cluster, "nccl/2.14", make_nccl(cluster.apps / "old", "2.14.3", "11.8"))
    add_module(cluster, "nccl/2.26", make_nccl(cluster.apps / "new"))
    in_shell(cluster, "module load nccl/2.14")
    cluster.configure(PASCAL)
    before, after = cluster.cure("--want", "nccl")
    assert states(after)["nccl"] == "on"
    in_shell(cluster, re.search("`(.*)`", before["fix"]["notes"][0])[1])
    assert set(cluster.env["LOADEDMODULES"].split(":")) == {"cuda/12.4", "nccl/2.26"}


def test_a_module_that_cannot_be_read_is_suggested_before_any_install(cluster, cuda):
    add_module(cluster, "nccl/2.26", make_nccl(cluster.apps / "x1"), root=f"[file join {cluster.apps} x1]")
    cluster.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", PASCAL)
    report = cluster.diagnose("--want", "nccl")
    advice = finding(report, "library-not-found")["help"]
    assert report["fix"] is None
    assert "apt" not in advice
    in_shell(cluster, re.search("`(.*?)`", advice)[1])
    assert states(cluster.cure("--want", "nccl")[1])["nccl"] == "on"


def test_an_older_gcc_module_serves_a_toolkit_that_refuses_the_systems(cluster):
    major = add_other_gcc(cluster)
    if int(major) > int(succeed(cluster, "cc -dumpversion").split(".")[0]):
        pytest.skip("needs a g++ older than the default")
    toolkit = make_toolkit(cluster.apps / "cuda")
    write(toolkit / "include/crt/host_config.h", f"#if __GNUC__ > {major}\n#error unsupported\n#endif\n")
    cluster.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={toolkit}", PASCAL)
    before, _ = cluster.cure()
    assert cluster.cached("CUDA_HOST_COMPILER") == f"{cluster.apps}/gcc/bin/g++"
    assert f"module load gcc/{major}" in before["fix"]["notes"][0]
