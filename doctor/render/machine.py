"""What `probe` prints."""

from collections.abc import Iterator, Sequence

from probes.catalog import CATALOG
from probes.model import Compiler, Library, Machine, Toolkit

Line = list[tuple[str, str]]
"""Spans of text, each with the name of its style."""

_WIDTH = 80
_INDENT = " " * 11


def _components(everything: bool) -> list[str]:
    return [name for name, row in CATALOG.items() if everything or row.shown != "on demand"]


def machine_json(machine: Machine, compilers: Sequence[Compiler], everything: bool = False) -> dict[str, object]:
    libraries = [library for name in _components(everything) for library in machine.installs_of(name)]
    return {
        "schema": 1,
        "installs": [*map(_toolkit_json, machine.toolkits), *map(_library_json, libraries)],
        "driver": machine.driver._asdict() if machine.driver else None,
        "gpus": [gpu._asdict() for gpu in machine.gpus],
        "compilers": [compiler._asdict() for compiler in compilers],
        "cmakes": [{"path": path, "version": version} for path, version in machine.cmakes.items()],
        "cpu": machine.cpu,
        "searched": list(machine.searched),
        "cut_short": machine.cut_short,
    }


def _toolkit_json(toolkit: Toolkit) -> dict[str, object]:
    head = {"component": "cuda", "version": toolkit.version, "cuda": toolkit.version}
    return {**head, **_fields(toolkit), "limits": toolkit.limits._asdict()}


def _library_json(library: Library) -> dict[str, object]:
    head = {"component": library.component, "version": library.version}
    return {**head, **_fields(library), "mismatched": library.mismatched}


def _fields(install: Toolkit | Library) -> dict[str, object]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in install._asdict().items()}


def machine_lines(machine: Machine, compilers: Sequence[Compiler], home: str, everything: bool = False) -> list[Line]:
    lines: list[Line] = []
    absent = []
    sections: list[tuple[str, Sequence[Toolkit | Library], bool]] = [("CUDA", machine.toolkits, True)]
    for row in map(CATALOG.__getitem__, _components(everything)):
        sections.append((row.label, machine.installs_of(row.name), everything or row.shown == "always"))
    for title, installs, expected in sections:
        if installs:
            lines += _section(title, [line for install in installs for line in _install(install, machine.cpu, home)])
        elif expected:
            absent.append(title)
            lines += _section(title, [])
    driver = machine.driver
    lines += _section("Driver", [_row(driver.version, f"from {driver.found_via}")] if driver else [])
    gpus = [_row(f"sm_{gpu.architecture}" if gpu.architecture else None, gpu.name) for gpu in machine.gpus]
    lines += _section("GPUs", gpus)
    lines += _section("Host compilers", [line for compiler in compilers for line in _compiler(compiler, home)])
    lines += _section("CMake", [_row(version, _short(path, home)) for path, version in machine.cmakes.items()])
    if absent:
        places = ", ".join(_short(place, home) for place in machine.searched)
        lines += _wrapped(f"Looked for {', '.join(absent)} in: {places}. Add a place with --search DIR.", "", "")
    if machine.cut_short:
        text = "Some directories were too large to search in full. If an install is missing, name it with --search DIR."
        lines += _wrapped(text, "dim", "")
    return lines if lines[-1] else lines[:-1]


def _section(title: str, rows: list[Line]) -> list[Line]:
    return [[(title, "bold")], *(rows or [[("  none found", "yellow")]]), []]


def _row(version: str | None, text: str) -> Line:
    return [(f"  {version or 'unknown':<8} ", "green" if version else "yellow"), (text, "")]


def _compiler(compiler: Compiler, home: str) -> list[Line]:
    row = _row(compiler.version, f"{compiler.family}, {_short(compiler.c, home)}")
    return [row] if compiler.cxx else [row, *_wrapped("no C++ compiler beside it", "yellow")]


def _install(install: Toolkit | Library, cpu: str | None, home: str) -> list[Line]:
    if isinstance(install, Toolkit):
        limits = (("gcc", install.limits.max_gcc), ("clang", install.limits.max_clang))
        facts = [f"{family} <= {limit}" for family, limit in limits if limit]
        faults = list(_toolkit_faults(install))
    else:
        facts = [f"for CUDA {install.cuda}"] if install.cuda else []
        facts += [f"{part} {version or 'of unknown version'}" for part, version in install.parts.items()]
        facts += [f"needs {name}" for name in install.needs]
        faults = list(_library_faults(install))
    facts += [install.packaging] if install.packaging != "directory" else []
    facts += (
        [f"module {install.module}"] if install.module is not None and install.module not in install.found_via else []
    )
    if install.cpu and cpu and install.cpu != cpu:
        faults.append(f"built for {install.cpu}; this machine is {cpu}")
    lines = [_row(install.version, _short(install.prefix, home))]
    lines += _wrapped(", ".join([*facts, f"via {install.found_via}"]), "dim")
    return lines + [line for fault in faults for line in _wrapped(fault, "yellow")]


def _toolkit_faults(toolkit: Toolkit) -> Iterator[str]:
    parts = (["nvcc"] if not toolkit.nvcc else []) + (["headers"] if not toolkit.include_dir else [])
    parts += ["the libcuda stub" if name == "cuda" else name for name in toolkit.missing]
    if parts:
        yield f"lacks {', '.join(parts)}"
    if toolkit.nvcc_version and toolkit.nvcc_version != toolkit.version:
        yield f"nvcc is {toolkit.nvcc_version} but the headers are {toolkit.version}"


def _library_faults(library: Library) -> Iterator[str]:
    if library.mismatched:
        yield f"the header is {library.header_version} but the library is {library.library_version}"
    if not library.include_dir:
        yield "lacks the header"
    if not library.library:
        yield "lacks the library"
    elif library.library == library.static_library:
        yield "only the static library"
    elif ".so." in (name := library.library.rpartition("/")[2]):
        yield f"only {name}, which a search for {name.partition('.so.')[0]}.so does not find"


def _short(path: str, home: str) -> str:
    home = home.rstrip("/")
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path


def _wrapped(text: str, style: str, indent: str = _INDENT) -> list[Line]:
    from textwrap import wrap

    lines = wrap(text, _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return [[(indent + line, style)] for line in lines]
