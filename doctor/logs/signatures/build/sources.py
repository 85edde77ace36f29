"""Source trees that are incomplete or misused."""

from doctor.logs.signature import Advice, Seen, build_fault
from doctor.logs.signatures.forms import missing_header

_BUNDLED = (
    r"(?:third[_-]?party|dependencies|3rd[_-]?party|externals?|external_libs|extern|vendor|deps|"
    r"submodules|dmlc-core|pybind11)"
)


def _submodule(seen: Seen) -> Advice:
    if seen.near(r"publickey|Host key verification"):
        help_ = "Add an SSH key, or use https: `git config --global url.https://github.com/.insteadOf git@github.com:`."
        return Advice("a git submodule has an SSH address in .gitmodules, and your key is refused", help_)
    if seen.near(r"early EOF|RPC failed|unable to access|timed out|Failed to connect"):
        help_ = "Check the network, or set a proxy or mirror; then repeat `git submodule update --init --recursive`."
        return Advice("the connection failed while a git submodule was being cloned", help_)
    notes = (
        "an archive of a repository has no submodules: clone it",
        "after an interrupted clone, delete the directory and its entry in .git/modules first; --force drops "
        "local changes",
    )
    title = "a bundled project's directory is empty or out of date: the git submodules were not checked out"
    return Advice(
        title, "Run `git submodule sync && git submodule update --init --recursive`, then configure again.", notes
    )


SIGNATURES = (
    build_fault(
        "in-source-build",
        "cmake was run in the source tree, and the project needs a separate build directory",
        r"In.source builds? (?:are|is) not (?:allowed|supported|permitted)",
        help="Delete CMakeCache.txt and CMakeFiles from the sources, and run `cmake -S . -B build`.",
    ),
    build_fault(
        "submodule-missing",
        "the git submodules were not checked out",
        rf"{_BUNDLED}\S* does not contain a CMakeLists\.txt",
        r"\(add_subdirectory\): The source directory \S+ does not contain a CMakeLists\.txt",
        rf"add_subdirectory given source '[^\n]*?{_BUNDLED}[^\n]*?' which is not an existing",
        rf"{_BUNDLED}\S*'? does not appear to contain CMakeLists\.txt",
        rf"source directory '[^\n']*{_BUNDLED}[^\n']*' does not exist",
        r"No download info given for '",
        r"Did you run 'git submodule update",
        r"Could not find any of CMakeLists\.txt, Makefile",
        r"Unable to (?:checkout|find current revision)[^\n]* in submodule path",
        r"pathspec '[^\n]+' did not match any file.{0,500}?(?:third_party|extern_)",
        *missing_header(
            r"(?:cutlass|cute|dmlc|mshadow|dlpack|glm|nnvm|tvm|rabit|warpctc|flatbuffers|fp16|psimd)/[\w/]+\.h(?:pp)?"
        ),
        r"Failed to (?:get|sync|update|init\w*) (?:git )?submodule",
        r"fatal: [^\n]*submodule path",
        r"CMake Error at .{0,400}?git submodule update",
        r"(?:Error|please|forget to run)[^\n]* '?git submodule (?:update|init)",
        rf"Cannot find source file: \S*{_BUNDLED}[/\\]",
        rf"include could not find (?:load|requested) file: \S*{_BUNDLED}[/\\]",
        rf"No rule to make target '\S*(?:{_BUNDLED}|mshadow|ps-lite|rabit)/\S+\.(?:mk|cc?|cpp|h)'",
        r"(?:mshadow|dmlc|ps)\.mk: No such file",
        r"Could not find \S*third_party\S*CMakeLists\.txt",
        r"submodule.{0,200}?fatal: not a git repository",
        r"fatal: not a git repository.{0,400}?'submodule'",
        r"Fetched in submodule path '[^\n]*did not contain[^\n]*failed\.$",
        r"include could not find (?:load|requested) file: \S*(?:dmlc|mshadow)",
        rf"ninja: error: '[^\n']*{_BUNDLED}[/\\][^\n']*\.(?:cc?|cpp|cu|h)', needed by",
        rf"Directory '[^\n']*{_BUNDLED}[^\n']*' is not installable",
        rf"{_BUNDLED}[/\\][^\n']* does not appear to be a Python project",
        rf"fatal error: \S*{_BUNDLED}/\S+\.h(?:pp)?: No such file",
        r"Failed to clone '[^\n]*a second time",
        r"Try running 'git submodule update",
        r"step for '\w*(?:nccl|extern)\w*'\s+[^\n]*No targets specified and no makefile",
        *missing_header(r"cudnn_frontend\w*\.h"),
        advise=_submodule,
    ),
    build_fault(
        "cub-missing",
        "the compiler does not see CUB ({name})",
        *missing_header(r"cub/[\w/]+\.cuh"),
        help="Before CUDA 11 it is a submodule or a download of the project: fetch that. Since then it is in the "
        "toolkit: in conda, cuda-cccl; from CUDA 13, under include/cccl.",
    ),
)
