"""How to give a Python the modules that it lacks."""

import os

from doctor.facts.case import Case
from doctor.fix import shell
from doctor.fix.command import on_path
from doctor.rules.problem import Need
from probes.pythons import Python, lacks_module

_PIP_NAMES = {"yaml": "pyyaml", "google.protobuf": "protobuf"}


def _pip_install(executable: str, modules: list[str]) -> tuple[str, ...]:
    return (executable, "-m", "pip", "install", *(_PIP_NAMES.get(name, name) for name in modules))


def install_modules(executable: str, modules: list[str]) -> str:
    """In words, for a Python of which only the path is known."""
    command = shell.join(_pip_install(executable, modules))
    if executable.startswith("/usr/bin/"):
        return f"activate a virtual environment that has {', '.join(modules)}, or run `{command}` where that is allowed"
    return f"run `{command}`"


def _from_the_system(module: str) -> Need:
    name = module.rpartition(".")[2].replace("_", "-")
    fedora = {"yaml": "pyyaml"}.get(name, name)
    return Need(name, {"apt": f"python3-{name}", "dnf": f"python3-{fedora}", "pacman": f"python-{name}"})


def module_needs(case: Case, python: Python, modules: list[str]) -> tuple[Need, ...]:
    """Empty where nothing on this machine is known to install them."""
    executable, argv = python.executable, _pip_install(python.executable, modules)
    if not python.is_virtual and executable.startswith(("/usr/bin/", "/bin/")):
        is_default = os.path.realpath(executable) == os.path.realpath("/usr/bin/python3")
        return tuple(map(_from_the_system, modules)) if is_default else ()
    is_managed = not python.is_virtual and os.path.exists(f"{python.standard_library}/EXTERNALLY-MANAGED")
    if is_managed or not os.access(os.path.dirname(executable), os.W_OK):
        return ()
    if not lacks_module(python, "pip"):
        commands = [argv]
    elif on_path("uv", case.env):
        commands = [("uv", "pip", "install", "--python", executable, *argv[4:])]
    elif os.path.isfile(f"{python.standard_library}/ensurepip/__init__.py"):
        commands = [(executable, "-m", "ensurepip"), argv]
    else:
        return ()
    return (Need(", ".join(argv[4:]), {}, command=" && ".join(map(shell.join, commands))),)
