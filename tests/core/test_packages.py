"""What the doctor says to install is put to the package managers' own resolvers."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from doctor.facts.case import open_case
from doctor.model.request import Request
from doctor.plan.library import ANY_SEARCH
from doctor.plan.to_install import CONDA_TOOLKITS, library_packages, toolkit_packages
from doctor.projects.profile import Versions
from doctor.rules.advice import install_library
from probes.catalog import CATALOG
from tests.support.installs import write
from tests.support.workstation import REPOSITORY

NCCL_VERSIONS = ("2.15.5-1+cuda11.8", "2.21.5-1+cuda12.4", "2.27.7-1+cuda12.9", "2.27.7-1+cuda13.0")
NVIDIA_PACKAGES = [
    *(("libnccl2", version, "") for version in NCCL_VERSIONS),
    *(("libnccl-dev", version, f"Depends: libnccl2 (= {version})\n") for version in NCCL_VERSIONS),
    ("libcudnn9-dev-cuda-12", "9.1.0.70-1", ""),
    ("libcufile-dev-12-4", "1.9.1.3-1", ""),
    ("cuda-cupti-dev-12-4", "12.4.127-1", ""),
    ("cuda-toolkit-12-4", "12.4.1-1", ""),
]


@pytest.fixture
def case(tmp_path):
    write(tmp_path / "app/CMakeLists.txt", "project(app)")
    return open_case(Request(str(tmp_path / "app"), env={"HOME": str(tmp_path)}))


def advised(case, manager, cuda="12.4"):
    found = {name: getattr(library_packages(case, name, ANY_SEARCH, cuda), manager) for name in CATALOG}
    return {name: words for name, words in found.items() if words}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def output(*argv):
    done = subprocess.run(argv, capture_output=True, text=True, cwd=REPOSITORY)
    assert done.returncode == 0, (argv, done.stdout, done.stderr)
    return done.stdout


@needs("apt-get")
def test_apt_resolves_the_packages_of_nvidias_repository(case, tmp_path):
    stanza = "Package: {}\nVersion: {}\nArchitecture: all\nFilename: a.deb\nSize: 1\n{}\n"
    write(tmp_path / "repository/Packages", "".join(stanza.format(*one) for one in NVIDIA_PACKAGES))
    write(tmp_path / "etc/apt/sources.list", f"deb [trusted=yes] file:{tmp_path}/repository ./\n")
    for directory in ("var/lib/apt/lists/partial", "var/cache/apt/archives/partial", "etc/apt/apt.conf.d"):
        (tmp_path / directory).mkdir(parents=True)
    status = write(tmp_path / "status")
    settings = write(tmp_path / "apt.conf", f'Dir "{tmp_path}/"; Dir::State::status "{status}";')
    apt = ("env", f"APT_CONFIG={settings}", "apt-get")
    output(*apt, "update")
    words = [words for name, words in advised(case, "apt").items() if CATALOG[name].needs_cuda]
    plan = output(*apt, "--simulate", "install", *shlex.split(" ".join([*words, toolkit_packages("12.4").apt])))
    assert "Inst libnccl-dev (2.27.7-1+cuda12.9" in plan and "cuda13" not in plan


def test_a_uv_environment_has_no_pip(case, tmp_path):
    case.env = {"VIRTUAL_ENV": str(write(tmp_path / "venv/pyvenv.cfg", "home = /usr/bin\nuv = 0.8.0\n").parent)}
    assert "`uv pip install nvidia-nccl-cu12`" in install_library(case, "nccl", "12.4", ANY_SEARCH)


def limited(case, below):
    return library_packages(case, "cudnn", ANY_SEARCH._replace(versions=Versions(below=below)), "12.4")


@pytest.mark.slow
@pytest.mark.parametrize("cuda", ["11.8", "12.4", "13.0"])
def test_the_index_has_each_wheel(case, cuda):
    for words in (*advised(case, "pip", cuda).values(), limited(case, "9").pip, limited(case, "9.11").pip):
        wanted = Requirement(*shlex.split(words))
        listing = output(sys.executable, "-m", "pip", "index", "versions", wanted.name)
        assert list(wanted.specifier.filter(listing.splitlines()[1].partition(":")[2].replace(",", "").split()))


@pytest.mark.slow
@needs("micromamba")
def test_conda_forge_resolves_each_package(case, tmp_path):
    everything = " ".join([*advised(case, "conda").values(), toolkit_packages("12.4").conda])
    for words in (everything, *(limited(case, below).conda for below in ("8", "9", "9.11"))):
        output("micromamba", "create", "--dry-run", "-p", tmp_path / "env", "-c", "conda-forge", *shlex.split(words))
    listed = json.loads(output("micromamba", "search", "-c", "conda-forge", "cuda-toolkit", "--json"))["result"]["pkgs"]
    assert set(CONDA_TOOLKITS) <= {package["version"].rpartition(".")[0] for package in listed}
