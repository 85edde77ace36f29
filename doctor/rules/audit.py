"""The generated commands of any project: each must use one toolkit, and one copy of each library."""

import os
import re
from collections.abc import Callable, Iterator

from doctor.cmake.generated import Generated, Include, search_order
from doctor.facts.case import Case
from doctor.facts.dependencies import prefix_to_use, required
from doctor.facts.installs import same_place, toolkit_at
from doctor.facts.memo import once_per_case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.leaving import belongs_to, leave_other_toolkits, without_in_flags
from doctor.plan.library_baggage import other_release, usual_headers
from doctor.plan.planning import Plan
from doctor.plan.toolkit_edits import redetection, uncached_nvcc
from doctor.rules.problem import Problem
from probes.cpus import MULTIARCH
from probes.files import first_file, path_list
from probes.layouts import prefix_of
from probes.model import Toolkit

_TOOLKIT_HEADERS = ("cuda_runtime.h", "thrust/version.h", "cub/version.cuh")
_CUDA_LIBRARY = r"/lib(?:cudart|cublas|cublasLt|curand|cufft|cusparse|cusolver|nvrtc|npp\w*)(?:_static)?\.[^/]+$"
_PATH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
_ASK_FIX = "the cache does not show where it comes from"


def _search_paths(case: Case, generated: Generated | None, own: str | None) -> list[tuple[str, ...]]:
    """Each distinct order of directories outside the project. nvcc puts its `own` after the -I that it is given."""
    inside = (case.build.source_dir + "/", case.build.build_dir + "/")

    def order(includes: list[Include], is_nvcc: bool) -> tuple[str, ...]:
        plain, system = ([one.directory for one in includes if one.system == kind] for kind in (False, True))
        early, late = (path_list(case.env, name) for name in _PATH_VARIABLES)
        whole = (*plain, *([own] if is_nvcc and own else []), *early, *system, *late)
        return tuple(path for path in whole if not f"{path}/".startswith(inside) and path != "/usr/include")

    # All that is known before a first configure; and FindCUDA gives nvcc's host compiler these before all others.
    flags = order(search_order(case.cache.value("CMAKE_CXX_FLAGS", case.env.get("CXXFLAGS", "")).split(), ""), False)
    if generated is None:
        return [flags]
    distinct = {(text, language): target for target in generated.targets for language, text in target.flags.items()}
    orders = [order(target.includes(language), language == "CUDA") for (_, language), target in distinct.items()]
    return list(dict.fromkeys([*orders, *([flags] if flags and case.runs_find_cudas_nvcc else [])]))


def _linked(case: Case, generated: Generated | None) -> list[str]:
    """The files of the libraries. CMake writes -lname for one in a directory that the linker knows."""
    usual = (f"/usr/lib/{MULTIARCH.get(case.cpu or '')}", "/usr/lib64", "/usr/lib")
    if generated is None:
        stems = ["lib" + one.package_name.lower() for one in required(case) if prefix_to_use(case, one) == "/usr"]
        return list(filter(None, (first_file(f"{directory}/{stem}.so" for directory in usual) for stem in stems)))
    text = generated.linking
    directories = (*dict.fromkeys(re.findall(r"(?<!\S)-L(/\S+)", text)), *usual)
    named = dict.fromkeys(re.findall(r"(?<!\S)-l([\w.+-]+)", text))
    found = (first_file(f"{directory}/lib{name}.so" for directory in directories) for name in named)
    return [*dict.fromkeys(re.findall(r"(?<!\S)/\S+/lib[^/\s]+\.(?:so[.\d]*|a)(?!\S)", text)), *filter(None, found)]


def _exports_without(case: Case, is_unwanted: Callable[[str], bool]) -> dict[str, str | None]:
    listed = {name: path_list(case.env, name) for name in _PATH_VARIABLES}
    kept = {name: [path for path in paths if not is_unwanted(path)] for name, paths in listed.items()}
    return {name: os.pathsep.join(paths) or None for name, paths in kept.items() if paths != listed[name]}


def _can_audit(case: Case) -> bool:
    return case.build.local and case.build.system == "linux" and not case.cross_compiling


def _first_with(order: tuple[str, ...], header: str) -> str | None:
    return next((directory for directory in order if os.path.exists(f"{directory}/{header}")), None)


def _foreign(case: Case, generated: Generated | None, cuda: Toolkit) -> Iterator[tuple[str, str, Toolkit]]:
    orders = _search_paths(case, generated, cuda.include_dir)
    uses = {_first_with(order, header): header for order in orders for header in reversed(_TOOLKIT_HEADERS)}
    uses |= {path: os.path.basename(path) for path in _linked(case, generated) if re.search(_CUDA_LIBRARY, path)}
    compiles = generated and any("CUDA" in target.flags for target in generated.targets)
    if compiles and (nvcc := uncached_nvcc(case)):
        uses[nvcc] = "nvcc"
    for path, what in uses.items():
        other = toolkit_at(case, path) if path and not belongs_to(path, cuda) else None
        if path and other and other.version not in (None, cuda.version):
            yield path, what, other


def second_toolkit(case: Case, plan: Plan) -> Iterator[Problem]:
    cuda = plan.cuda
    if not _can_audit(case) or not cuda or not cuda.version or not plan.toolkit:
        return
    # A change of toolkit sees to the cache's results; what flags and variables add is left to look at.
    generated = None if plan.toolkit.fault else case.generated
    if not (found := list(_foreign(case, generated, cuda))):
        return
    other = found[0][2]
    because = tuple(
        Evidence(f"{what} comes from {path}", generated.file if generated else None) for path, what, _ in found[:2]
    )
    title = f"the build compiles with CUDA {cuda.version}, and takes parts of CUDA {other.version}"
    edits = (*leave_other_toolkits(case, cuda), *redetection(case, cuda))
    exports = _exports_without(case, lambda path: belongs_to(path, other))
    problem = Problem(ids.TOOLKITS_MIXED, title, because, "cuda", edits=edits, exports=exports)
    yield problem if edits or exports else problem._replace(notes=(_ASK_FIX,), blocked=True)


def _shadowed(case: Case, generated: Generated | None) -> Iterator[tuple[str, str, str, str]]:
    orders = _search_paths(case, generated, None)
    prefixes = {path: prefix_of(path) for order in orders for path in order if path.endswith("/include")}
    linked = (one for one in _linked(case, generated) if not re.search(_CUDA_LIBRARY, one))
    for library in linked if prefixes else ():
        stem = os.path.basename(library).partition(".")[0].removeprefix("lib")
        is_sought = any(stem.partition("_")[0] in one.name.lower() and "INCLUDE" in one.name for one in case.cache)
        if generated and library not in generated.linking and not is_sought:
            continue  # It may only be what another library needs, with headers that nothing includes.
        rivals = {path: sonames[1] for path, prefix in prefixes.items() if (sonames := other_release(library, prefix))}
        for header in (*usual_headers(stem), stem.partition("_")[0]) if rivals else ():
            if first := next((path for order in orders if (path := _first_with(order, header)) in rivals), None):
                yield first, header, library, rivals[first]


@once_per_case
def _all_shadowed(case: Case) -> list[tuple[str, str, str, str]]:
    return list(_shadowed(case, case.generated))


def shadowed_headers(case: Case, plan: Plan) -> Iterator[Problem]:
    if not _can_audit(case):
        return
    leaving = [choice.current.include_dir for choice in plan.libraries.values() if choice.current and choice.fault]
    for directory, header, library, soname in _all_shadowed(case):
        if any(same_place(directory, other) for other in leaving):
            continue
        is_it: Callable[[str], bool] = directory.__eq__
        givers = [
            entry.name for entry in case.cache if entry.type != "INTERNAL" and directory in entry.value.split(";")
        ]
        because = [Evidence(f"its {header} goes with {soname}, and the build links {library}")]
        because += [case.cache.cite(name, f"{name} puts that directory on the include path") for name in givers[:1]]
        edits = tuple(edit for entry in case.cache for edit in without_in_flags(entry, is_it))
        problem = Problem(ids.HEADERS_SHADOWED, f"{directory} hides the headers of a linked library", tuple(because))
        if not givers and ((exports := _exports_without(case, is_it)) or edits):
            yield problem._replace(edits=edits, exports=exports)
        else:
            help_text = f"take both libraries from {prefix_of(directory)}, or neither"
            yield problem._replace(help=help_text, blocked=True)
        return
