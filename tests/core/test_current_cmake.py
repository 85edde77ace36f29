"""What CMake 4.4 and 4.5 changed, against the real CMake of the wheel."""

import json

import pytest

from doctor.cmake.cache import parse_cache
from doctor.cmake.condition import Word, parse_condition
from doctor.cmake.presets.resolve import usable_presets
from tests.support.installs import write

GIVEN = {
    "CMAKE_POSITION_INDEPENDENT_CODE": "BOOL=ON",
    "CMAKE_PREFIX_PATH": "PATH=/opt/x",
    "CMAKE_CXX_STANDARD": "STRING=17",
    "CMAKE_C_FLAGS_RELEASE": "STRING=-O1",
    "CMAKE_EXPORT_COMPILE_COMMANDS": "BOOL=ON",
    "CMAKE_CUDA_ARCHITECTURES": "STRING=80",
    "BUILD_SHARED_LIBS": "BOOL=ON",
    "Foo_ROOT": "PATH=/opt/foo",
    "OWN": "BOOL=ON",
}


def test_typed_entries_are_told_from_those_that_cmake_makes(machine):
    lines = ("cmake_minimum_required(VERSION 3.20)", "project(p C)", "include(GNUInstallDirs)", "include(CTest)")
    write(machine.source / "CMakeLists.txt", "\n".join((*lines, 'set(Bar_ROOT /x CACHE PATH "Where Bar is")\n')))
    machine.configure(*(f"-D{name}:{value}" for name, value in GIVEN.items()))
    cache = parse_cache((machine.build / "CMakeCache.txt").read_text())
    given = {entry.name for entry in cache if cache.from_command_line(entry.name)}
    assert given == {*GIVEN, *(flag[2:].partition("=")[0] for flag in machine.isolation)}


def test_configure_preset_name(machine):
    write(machine.source / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n")
    base = {"name": "base", "hidden": True, "binaryDir": "out/${configurePresetName}"}
    base["cacheVariables"] = {"LABEL": "${configurePresetName}"}
    presets = {"version": 13, "configurePresets": [base, {"name": "gpu", "inherits": "base"}]}
    write(machine.source / "CMakePresets.json", json.dumps(presets))
    (preset,) = usable_presets(str(machine.source), {})
    assert (preset.variables["LABEL"].value, preset.variables["LABEL"].changes_when_inherited) == ("gpu", True)
    done = machine.run(["cmake", "--preset", "gpu"], cwd=machine.source)
    if "version" in done.stderr:
        pytest.skip("needs CMake 4.5")
    assert f"written to: {preset.binary_dir}\n" in done.stdout


@pytest.mark.parametrize("test", ["DIAGNOSTIC CMD_AUTHOR", "RULE compile", "/a PATH_IS_PREFIX /a/b"])
def test_new_operators_of_if(test):
    condition = parse_condition([Word(word) for word in f"USE_X AND NOT {test}".split()])
    assert str(condition.operands[1].operands[0]) == test
