"""A library is one row."""

import ast
import json
import re
import sys

import pytest

from probes.catalog import CATALOG
from tests.support.elf import write_shared_object
from tests.support.installs import write
from tests.support.workstation import REPOSITORY, ids, manual_examples, states, validate

(ROW,) = manual_examples("Add a library")
WITH_ROW = f"""
from probes.catalog import CATALOG, GpuLibrary
CATALOG["cufoo"] = {ROW}
from doctor.__main__ import main
main()
"""


def project(machine, name, header, stem):
    """It stands on a toolkit, and drops the library without a word."""
    write(
        machine.source / "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.20)
project(app NONE)
option(USE_CUDA "" ON)
option(USE_{name} "" OFF)
find_path({name}_INCLUDE_DIR {header} HINTS ${{{name}_ROOT}}/include)
find_library({name}_LIBRARY {stem} HINTS ${{{name}_ROOT}}/lib)
set(app_LIB_DEPENDS "general;libcudart.so" CACHE STATIC "")
if(USE_{name} AND {name}_INCLUDE_DIR AND {name}_LIBRARY)
  set(app_LIB_DEPENDS "general;libcudart.so;general;${{{name}_LIBRARY}}" CACHE STATIC "" FORCE)
endif()
""",
    )


def install(prefix, row, version="1.2.0"):
    macros = zip(next(iter(row.version_macros), ()), version.split("."), strict=False)
    write(prefix / "include" / row.header)
    write(prefix / "include" / (row.version_header or row.header), "".join(f"#define {n} {v}\n" for n, v in macros))
    write_shared_object(prefix / f"lib/lib{row.stem}.so")
    return prefix


def test_a_made_up_library_is_one_row(machine):
    def doctor(*arguments):
        return json.loads(machine.run([sys.executable, "-c", WITH_ROW, *arguments, "--json"]).stdout)

    project(machine, "CUFOO", "cufoo.h", "cufoo")
    machine.configure("-DUSE_CUFOO=ON")
    missing = doctor(machine.build, "--want", "cufoo")
    assert missing["features"]["cufoo"]["state"] == "off"
    assert "cuFoo" in json.dumps(missing["findings"]) and "conda-forge cufoo" in json.dumps(missing)

    prefix = machine.home / "sdk/foo"
    write(prefix / "include/cufoo.h", "#define CUFOO_MAJOR 1\n#define CUFOO_MINOR 2\n")
    write_shared_object(prefix / "lib/libcufoo.so")
    assert [(one["component"], one["version"]) for one in doctor("probe", "--all")["installs"]] == [("cufoo", "1.2")]
    assert doctor("probe")["installs"] == []
    machine.configure(f"-DCUFOO_ROOT={prefix}")
    row = doctor(machine.build)["features"]["cufoo"]
    assert row == {"state": "on", "flag": "USE_CUFOO", "version": "1.2", "detail": str(prefix)}


@pytest.mark.parametrize("row", [row for row in CATALOG.values() if row.shown == "on demand"], ids=lambda row: row.name)
def test_each_row_is_in_the_table_only_when_the_build_asks_for_it_or_has_it(machine, row):
    name = row.name.upper()
    project(machine, name, row.header, row.stem)
    machine.configure()
    assert list(states(machine.diagnose())) == ["cuda", "cudnn", "nccl"]
    prefix = install(machine.home / "sdk/one", row)
    machine.configure(f"-DUSE_{name}=ON")
    dropped = machine.diagnose()
    assert states(dropped)[row.name] == "off" and ids(dropped)
    assert str(prefix) in json.dumps(dropped["findings"])
    machine.configure(f"-D{name}_ROOT={prefix}")
    healthy = machine.diagnose("--want", row.name)
    assert (healthy["features"][row.name]["detail"], healthy["findings"]) == (str(prefix), [])


def test_plain_probe_keeps_its_components(machine):
    install(machine.home / "sdk/trt", CATALOG["tensorrt"], "10.3.0")
    assert validate(json.loads(machine.doctor("probe", "--json").stdout), "probe")["installs"] == []
    assert "10.3.0   ~/sdk/trt" in machine.doctor("probe", "--all").stdout


def _code(path):
    """Without comments and docstrings."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_few_files_name_a_library():
    files = [path for package in ("doctor", "probes") for path in (REPOSITORY / package).rglob("*.py")]
    files = [path for path in files if not {"projects", "logs"} & set(path.relative_to(REPOSITORY).parts)]
    naming = [str(path.relative_to(REPOSITORY)) for path in files if re.search("(?i)cudnn|nccl", _code(path))]
    assert len(naming) <= 4, naming


def test_pytorch_gets_a_library_when_it_is_asked_for_and_only_then(machine, cuda):
    machine.check_out("like-pytorch")
    with (machine.source / "CMakeLists.txt").open("a") as listfile:
        listfile.write("""
option(USE_CUSPARSELT "Use cuSPARSELt" ON)
if(USE_CUSPARSELT)
  find_path(CUSPARSELT_INCLUDE_PATH cusparseLt.h)
  find_library(CUSPARSELT_LIBRARY_PATH cusparseLt)
  if(NOT CUSPARSELT_INCLUDE_PATH OR NOT CUSPARSELT_LIBRARY_PATH)
    set(USE_CUSPARSELT OFF CACHE BOOL "Use cuSPARSELt" FORCE)
  endif()
endif()
""")
    prefix = install(machine.home / "sdk/sparse", CATALOG["cusparselt"], "0.6.2")
    machine.configure(f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}", "-DTORCH_CUDA_ARCH_LIST=8.0", "-DUSE_NCCL=OFF")
    assert "cusparselt" not in json.dumps([machine.diagnose()[key] for key in ("features", "findings")]).lower()
    _, after = machine.cure("--want", "cusparselt")
    row = {"state": "on", "flag": "USE_CUSPARSELT", "version": "0.6.2", "detail": str(prefix)}
    assert after["features"]["cusparselt"] == row
