"""This machine's package manager, and the line that installs with it."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from typing import Literal

from probes.files import exists, names, path_list, read_text, sysroot

Manager = Literal["apt", "dnf", "pacman", "brew", "conda"]
Package = Mapping[Manager, str]
"""What each manager calls one thing: one or more words, ready for a shell. A manager that lacks it is left out."""

_SYSTEM: dict[Manager, tuple[str, str]] = {
    "apt": ("apt-get", "apt-get install"),
    "dnf": ("dnf", "dnf install"),
    "pacman": ("pacman", "pacman -S --needed"),
}
_CONDAS = ("conda", "mamba", "micromamba")


def _has(program: str, env: Mapping[str, str]) -> bool:
    return any(exists(f"{directory}/{program}") for directory in path_list(env, "PATH"))


def _as_root(env: Mapping[str, str]) -> str | None:
    """What goes before a command that needs root; None where the user cannot become root."""
    if not hasattr(os, "geteuid"):
        return None
    if os.geteuid() == 0:
        return ""
    import grp

    groups = set()
    for number in {os.getegid(), *os.getgroups()}:
        with contextlib.suppress(KeyError):
            groups.add(grp.getgrgid(number).gr_name)
    return "sudo " if _has("sudo", env) and groups & {"sudo", "wheel", "admin"} else None


def conda_program(env: Mapping[str, str]) -> str | None:
    return next((name for name in _CONDAS if _has(name, env)), "conda" if "CONDA_EXE" in env else None)


def made_by_uv(env: Mapping[str, str]) -> bool:
    """The active virtual environment has no pip of its own, so `pip` would install somewhere else."""
    venv = env.get("VIRTUAL_ENV")
    return bool(venv) and "\nuv = " in f"\n{read_text(f'{venv}/pyvenv.cfg')}" and not exists(f"{venv}/bin/pip")


def pip_program(env: Mapping[str, str]) -> str | None:
    programs = ("uv pip", "pip", "pip3") if made_by_uv(env) else ("pip", "pip3", "uv pip")
    return next((program for program in programs if _has(program.split()[0], env)), None)


def has_nvidia_repository(env: Mapping[str, str]) -> bool:
    """apt has fetched its index."""
    return any("cuda" in name and "_Packages" in name for name in names(f"{sysroot(env)}/var/lib/apt/lists"))


def managers(env: Mapping[str, str]) -> dict[Manager, str]:
    """The start of the install command for each that this user can use, the most natural first."""
    found: dict[Manager, str] = {}
    system = [(name, line) for name, (program, line) in _SYSTEM.items() if exists(f"{sysroot(env)}/usr/bin/{program}")]
    if (prefix := _as_root(env)) is not None:
        found |= {name: prefix + line for name, line in system[:1]}
    if _has("brew", env):
        found["brew"] = "brew install"
    if conda := conda_program(env):
        found["conda"] = f"{conda} install -c conda-forge"
    return found or dict(system[:1])


def install_line(packages: Iterable[Package], available: Mapping[Manager, str]) -> str | None:
    """One line where one manager has them all. None when some package is beyond every manager."""
    wanted = list(packages)
    chosen: dict[Manager, dict[str, None]] = {}
    whole = [manager for manager in available if all(manager in package for package in wanted)]
    for package in wanted:
        manager = next((one for one in (*whole, *available) if one in package), None)
        if manager is None:
            return None
        chosen.setdefault(manager, {}).update(dict.fromkeys(package[manager].split()))
    return " && ".join(f"{available[manager]} {' '.join(words)}" for manager, words in chosen.items()) or None
