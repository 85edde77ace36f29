"""Python installs, told from their files. No interpreter is run."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from probes.cpus import MULTIARCH, this_cpu
from probes.files import (
    distinct,
    exists,
    first_file,
    is_program,
    names,
    path_list,
    read_bytes,
    read_text,
    real,
    sysroot,
)

# Such .pth files add no modules, or only their own.
_HARMLESS_HOOKS = ("distutils-precedence", "_virtualenv", "_distutils", "coloredlogs", "a1_coverage", "pytest-cov")


class Python(NamedTuple):
    executable: str
    version: str
    """Major and minor."""
    include_dir: str | None
    library: str | None
    module_dirs: tuple[str, ...]
    standard_library: str
    is_virtual: bool


def header_version(include_dir: str) -> str | None:
    text = read_text(f"{include_dir}/patchlevel.h")
    stated = re.search(r'#define\s+PY_VERSION\s+"(\d+\.\d+)', text)
    return stated[1] if stated else None


def version_in_name(path: str) -> str | None:
    """Of python3.11, libpython3.7m.so.1.0 and python311.lib."""
    named = re.match(r"(?:lib)?python(\d)\.?(\d{1,2})(?!\d)", os.path.basename(path.rstrip("/")))
    return f"{named[1]}.{named[2]}" if named else None


def _virtual_environment(prefix: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in read_text(f"{prefix}/pyvenv.cfg").splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def _library(base: str, version: str) -> str | None:
    directories = (f"{base}/lib/{MULTIARCH.get(this_cpu())}", f"{base}/lib64", f"{base}/lib")
    endings = (".so", "m.so", ".dylib", "m.dylib")
    return first_file(f"{directory}/libpython{version}{ending}" for directory in directories for ending in endings)


def _module_dirs(prefix: str, base: str, version: str, env: Mapping[str, str], isolated: bool) -> list[str]:
    own = (f"{prefix}/{lib}/python{version}/site-packages" for lib in ("lib", "lib64"))
    directories = [*path_list(env, "PYTHONPATH"), *own]
    if not isolated:
        users = path_list(env, "PYTHONUSERBASE") or [f"{home}/.local" for home in path_list(env, "HOME")]
        trees = (f"{tree}/{lib}" for tree in (*users, f"{base}/local", base) for lib in ("lib", "lib64"))
        sites = (
            f"python{version}/site-packages",
            f"python{version}/dist-packages",
            f"python{version[0]}/dist-packages",
        )
        directories += [f"{tree}/{site}" for tree in trees for site in sites]
    return distinct(directories)


def inspect_python(executable: str, env: Mapping[str, str]) -> Python | None:
    """None where files cannot tell: a launcher script such as pyenv's shim, or a layout other than that of Unix."""
    target = real(executable)
    if not os.path.isabs(executable) or not is_program(executable) or read_bytes(target, 4) != b"\x7fELF":
        return None
    prefix = os.path.dirname(os.path.dirname(executable))
    virtual = _virtual_environment(prefix)
    # A copied interpreter shows its origin only in pyvenv.cfg.
    is_copy = "home" in virtual and os.path.dirname(target) == real(os.path.dirname(executable))
    base = os.path.dirname(real(virtual["home"]) if is_copy else os.path.dirname(target))
    recorded = re.match(r"\d+\.\d+", virtual.get("version") or virtual.get("version_info") or "")
    version = version_in_name(target) or (recorded[0] if recorded else None)
    landmark = first_file(f"{base}/{lib}/python{version}/os.py" for lib in ("lib", "lib64"))
    if not version or not landmark:
        return None
    header = first_file(f"{base}/include/python{version}{flags}/Python.h" for flags in ("", "m"))
    isolated = bool(virtual) and virtual.get("include-system-site-packages", "").lower() != "true"
    directories = _module_dirs(prefix if virtual else base, base, version, env, isolated)
    include_dir, library = header and os.path.dirname(header), _library(base, version)
    return Python(
        executable, version, include_dir, library, tuple(directories), os.path.dirname(landmark), bool(virtual)
    )


def lacks_module(python: Python, module: str) -> bool:
    """True only where nothing that the interpreter reads at start-up could provide it."""
    relative, top = module.replace(".", "/"), module.partition(".")[0]
    for directory in python.module_dirs:
        searched = [directory]
        for name in names(directory):
            if name.endswith((".egg", ".egg-link")) and top in name.lower():
                return False
            if name.endswith(".pth") and not name.startswith(_HARMLESS_HOOKS):
                lines = [line for line in read_text(f"{directory}/{name}").splitlines() if line.strip()]
                hooks = [line for line in lines if line.startswith("import")]
                if any(re.search(rf"(?i)addsitedir|sys\.path|{top}", line + name) for line in hooks):
                    return False
                searched += [os.path.join(directory, line) for line in lines if line not in hooks]
        if any(exists(f"{place}/{relative}{ending}") for place in searched for ending in ("", ".py")):
            return False
    return True


def find_pythons(env: Mapping[str, str]) -> list[Python]:
    """The active environment's, then those on PATH, then the system's."""
    active = (f"{prefix}/bin" for name in ("VIRTUAL_ENV", "CONDA_PREFIX") for prefix in path_list(env, name))
    found: dict[tuple[str, tuple[str, ...]], Python] = {}
    for directory in distinct((*active, *path_list(env, "PATH"), f"{sysroot(env)}/usr/bin")):
        programs = [name for name in names(directory, "python") if re.fullmatch(r"python(\d(\.\d+)?)?", name)]
        for name in sorted(programs, key=lambda name: name != "python3"):
            if python := inspect_python(f"{directory}/{name}", env):
                found.setdefault((real(python.executable), python.module_dirs), python)
    return list(found.values())
