"""What a user does with the doctor's output."""

import os
import re
from pathlib import Path

import pytest

PASCAL = "-DCUDA_ARCH_NAME=Pascal"


def succeed(machine, command, **options):
    done = machine.run(["sh", "-c", command] if isinstance(command, str) else command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def printed_command(machine, *arguments):
    printed = machine.doctor(*arguments).stdout
    command = printed.partition("then rebuild:\n\n")[2].partition("\n\n")[0]
    assert command, printed
    return command


def finding(report, name):
    found = [one for one in report["findings"] if one["id"] == name]
    assert found, report["findings"]
    return found[0]


def take_help(machine, name, *arguments):
    """Configure with the arguments that end a finding's help, as they are printed."""
    printed = machine.doctor(machine.build, *arguments).stdout
    overrides = re.search(rf"\[{name}\].*?configure with\n +([^\n]+)", printed, re.DOTALL)
    assert overrides, printed
    succeed(machine, f"cmake {machine.build} {overrides[1]} && cmake --build {machine.build}")


def provided(variable):
    """Something too large for the tests to make, which the environment names."""
    if not os.environ.get(variable):
        pytest.skip(f"needs ${variable}")
    return Path(os.environ[variable])
