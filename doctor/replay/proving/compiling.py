"""Compiles and links a few lines against each library, and one kernel, with the flags that were generated."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from doctor.cmake.build import Build
from doctor.cmake.compilers import detected_compiler
from doctor.cmake.generated import linked_library
from doctor.model.features import LABELS
from doctor.model.finding_type import Lead
from doctor.reading import read_optional
from doctor.replay.proving.targets import Target, split
from probes.catalog import CATALOG

Result = Literal["passed", "failed", "skipped"]

_PROGRAMS = {
    **{name: row.program for name, row in CATALOG.items()},
    "cuda": "#include <cuda_runtime_api.h>\nint main(void) { int version; return cudaRuntimeGetVersion(&version); }\n",
}
_KERNEL = "__global__ void kernel(float *x) { x[threadIdx.x] = 1; }\nvoid launch(float *x) { kernel<<<1, 1>>>(x); }\n"
_MOST_TARGETS_TRIED = 4
# These would fail on a few lines of our own, or need a file that only the build makes.
_UNWANTED = re.compile(r"-Werror|-Winvalid-pch|-fprofile-use|-fsanitize|-flto|--Werror")
_RUNTIME = re.compile(
    r"(?:^-l|/lib)(?:cudart|cublas|cublasLt|culibos|pthread|dl|rt|z|m)(?:_static)?(?:\.|$)|^-pthread$"
)


class Check(NamedTuple):
    what: str
    result: Result
    detail: str = ""
    lead: Lead | None = None


def _complaint(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    telling = (line for line in lines if re.search(r"(?i)error|fatal|undefined|not found|cannot find", line))
    return re.sub(r"^\S*/probe\.\w+:[\d:]* ", "", next(telling, lines[0] if lines else "no message"))[:300]


def _usable(words: list[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if "cmake_pch" in word or _UNWANTED.match(word) or word in ("cross-execution-space-call", "all-warnings"):
            while kept and kept[-1] in ("-include", "-include-pch", "-Xclang", "-Xcompiler", "-Xpreprocessor"):
                kept.pop()
        else:
            kept.append(word)
    return kept


class Prover:
    def __init__(self, build: Build, targets: Sequence[Target], scratch: str) -> None:
        self.build = build
        self.targets = targets
        self.scratch = scratch

    def _write(self, name: str, text: str) -> str:
        path = os.path.join(self.scratch, name)
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(text)
        return path

    def _run(self, argv: Sequence[str], directory: str) -> str | None:
        """What went wrong, if anything did."""
        try:
            done = subprocess.run(argv, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        except OSError as error:
            return f"{argv[0]} cannot be run: {error.strerror}"
        return _complaint((done.stderr + done.stdout).decode(errors="replace")) if done.returncode else None

    def _compiler(self, language: str) -> list[str]:
        found = detected_compiler(self.build, language)
        if found is None:
            return []
        host = found.settings.get("HOST_COMPILER") if language == "CUDA" and found.id == "NVIDIA" else None
        own = (["-forward-unknown-to-host-compiler"] if found.id == "NVIDIA" else []) + (
            [f"-ccbin={host}"] if host else []
        )
        return [found.path, *found.settings.get("COMPILER_ARG1", "").split(), *own]

    def _compile(self, target: Target, language: str, text: str) -> str | None:
        source = self._write("probe" + {"C": ".c", "CXX": ".cpp", "CUDA": ".cu"}[language], text)
        flags = _usable(split(target.flags[language], target.directory))
        argv = [*self._compiler(language), *flags, "-c", source, "-o", os.path.join(self.scratch, "probe.o")]
        return self._run(argv, target.directory)

    def _link(self, items: Sequence[str], directory: str) -> str | None:
        linker = self._compiler("CXX") or self._compiler("C")
        program = os.path.join(self.scratch, "probe")
        return self._run([*linker, program + ".o", *items, "-o", program], directory)

    def _users(self, name: str, library: str) -> Iterator[tuple[Target, str]]:
        """The targets that show a sign of using a library, the plainest first, each way of compiling once."""
        macro = re.compile(rf"(?i)-D\w*(?:USE|WITH|HAVE|ENABLE)_{name}(?!\w|=0)")

        def signs(target: Target, language: str) -> tuple[int, bool]:
            flags = target.flags[language]
            count = 2 * bool(macro.search(flags)) + bool(linked_library(target.link, library)) + (name in flags.lower())
            return count, language != "CUDA"

        pairs = [(target, language) for target in self.targets for language in target.flags]
        ranked = sorted((pair for pair in pairs if signs(*pair)[0]), key=lambda pair: signs(*pair), reverse=True)
        distinct = {pair[0].flags[pair[1]]: pair for pair in reversed(ranked or pairs)}
        yield from sorted(distinct.values(), key=lambda pair: signs(*pair), reverse=True)[:_MOST_TARGETS_TRIED]

    def _link_items(self, library: str) -> tuple[list[str], str] | None:
        for target in sorted((t for t in self.targets if linked_library(t.link, library)), key=lambda t: len(t.link)):
            words = split(target.link, target.directory)
            paths = [word for word in words if re.match(r"-L.|-Wl,-rpath", word)]
            own = [word for word in words if linked_library(word, library) and word not in paths]
            return [
                *paths,
                *own,
                *(word for word in words if _RUNTIME.search(word) and word not in paths),
            ], target.directory
        return None

    def _is_built_here(self, name: str, items: Sequence[str]) -> bool:
        """The project builds its own copy, which does not exist yet."""
        paths = (
            os.path.join(self.build.build_dir, item) for item in items if linked_library(item, name) and item[0] != "-"
        )
        return any(
            path.startswith((self.build.build_dir, self.build.source_dir)) and not os.path.exists(path)
            for path in paths
        )

    def library(self, name: str, cached_file: str | None) -> Iterator[Check]:
        """`cached_file` is linked where no link line has it, as with a static target or a library loaded later."""
        label, short = LABELS[name], "cudart" if name == "cuda" else name
        items, directory = self._link_items(short) or ([], self.build.build_dir)
        if self._is_built_here(short, items):
            yield Check(f"compile and link against {label}", "skipped", "the project builds its own copy")
            return
        problems: list[str] = []
        for target, language in self._users(name, short):
            if (problem := self._compile(target, language, _PROGRAMS[name])) is None:
                break
            problems.append(f"{problem} (with the flags of {target.name})")
        else:
            yield Check(f"compile against {label}", "failed" if problems else "skipped", "".join(problems[:1]))
            return
        yield Check(f"compile against {label}", "passed")
        if not items and cached_file:
            runtime = (self._link_items("cudart") or ([], ""))[0] or [
                self.build.cache.found("CUDA_CUDART_LIBRARY", "CUDA_CUDART") or ""
            ]
            items = [cached_file, *filter(None, runtime), "-ldl", "-lpthread", "-lrt"]
        if items:
            problem = self._link(items, directory)
            yield Check(f"link against {label}", "failed" if problem else "passed", problem or "")

    def file(self, path: str) -> Check:
        """Any other library: the linker takes it, and finds what it needs."""
        what = f"link against {os.path.basename(path)}"
        pairs = ((target, language) for language in ("CXX", "C") for target in self.targets if language in target.flags)
        target, language = next(pairs, (None, ""))
        if target is None or self._compile(target, language, "int main(void) { return 0; }\n"):
            return Check(what, "skipped", "no target compiles C or C++ by itself")
        problem = self._link(
            (["-Wl,--no-as-needed"] if self.build.system == "linux" else []) + [path], target.directory
        )
        return Check(what, "failed" if problem else "passed", problem or "")

    def _find_cuda_script(self) -> str | None:
        """One that FindCUDA wrote in this configure: older ones may still lie around."""
        build = self.build
        rules = (
            ["build.ninja"]
            if "Ninja" in build.generator
            else [
                os.path.join(target.directory, "CMakeFiles", f"{target.name}.dir", "build.make")
                for target in self.targets
            ]
        )
        pattern = re.compile(r'-P (?:"([^"\n]*_generated_[^"\n]*\.cmake)"|(\S*_generated_\S*\.cmake))')
        found = (
            pattern.search(text) for rule in rules if "_generated_" in (text := read_optional(build.build_dir, rule))
        )
        return next((match[1] or match[2] for match in found if match), None)

    def kernel(self, cmake: str) -> Check:
        what = "compile a kernel"
        if target := next((target for target in self.targets if "CUDA" in target.flags), None):
            problem = self._compile(target, "CUDA", _KERNEL)
        elif script := self._find_cuda_script():
            source = f'set(source_file "{self._write("probe.cu", _KERNEL)}")'
            text = re.sub(r"(?m)^set\(source_file .*", lambda _: source, read_optional(script))
            settings = (
                f"generated_file:STRING={self.scratch}/kernel.o",
                f"generated_cubin_file:STRING={self.scratch}/kernel.txt",
            )
            settings += (f"build_configuration:STRING={self.build.cache.value('CMAKE_BUILD_TYPE')}",)  # type: ignore[assignment]
            argv = [cmake, *(f"-D{setting}" for setting in settings), "-P", self._write("kernel.cmake", text)]
            problem = self._run(argv, os.path.dirname(script))
        else:
            return Check(what, "skipped", "no target compiles CUDA in a way that CMake knows of")
        lead: Lead = "architectures" if "gpu architecture" in (problem or "") else "toolkit"
        return Check(what, "failed" if problem else "passed", problem or "", lead)
