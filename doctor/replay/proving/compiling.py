"""Compiles a file of the project with its own rule, after the generators that it turns out to need."""

import os
import re
import shlex

from doctor.cmake.generated import tokens, unquoted
from doctor.cmake.recipes import Rule, nvcc_script_of
from doctor.model.report import Check
from doctor.reading import read_optional
from doctor.replay.proving.graph import MOST_GENERATED, File, Graph
from doctor.replay.proving.running import TooLong, complaint, failure_of

_COMPILE_SECONDS = 150
_QUICK_SECONDS = 20
_GENERATE_SECONDS = 30
_MOST_GENERATORS = 12
_SPARED = "--verify compiles the real file"
_KERNEL = "__global__ void kernel(float *x) { *x = 1; }\n"
_HIP_FUNCTION = "__attribute__((device)) void function(float *x) { *x = 1; }\n"  # It needs no header.
_MISSING = r"""error: (?:'([^'\n]+)' file not found|([^:\n]+): No such file)|cannot open source file "([^"\n]+)\""""
# These name files that only earlier steps of the build make, and do not change what is compiled.
_BUILT_EARLIER = r" (?:-Xclang -include-pch -Xclang \S+|-Winvalid-pch|\S+\.modmap\"?|-fdeps-format=\S+)(?= )"


class _CannotMake(Exception):
    pass


class Compiler:
    def __init__(self, graph: Graph, scratch: str, is_thorough: bool) -> None:
        self.is_thorough = is_thorough
        self.graph = graph
        self.scratch = scratch
        self._made: set[Rule] = set()

    def _write(self, name: str, text: str) -> str:
        path = os.path.join(self.scratch, name)
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(text)
        return path

    def _run(self, rule: Rule, command: str, seconds: float = _COMPILE_SECONDS) -> str | None:
        for output in rule.outputs:
            os.makedirs(os.path.dirname(output), exist_ok=True)
        return failure_of(command, self.graph.build.build_dir, seconds)

    def _command(self, file: File) -> str:
        command = self.graph.recipes.command(file.rule)
        return re.sub(_BUILT_EARLIER, "", command) if command else "echo its rule was not found; exit 1"

    def small(self, file: File, text: str) -> str | None:
        """Compiles `text` in the place of a file. It returns the output of a failure."""
        source, command = self._write("small" + os.path.splitext(file.path)[1], text), self._command(file)
        if script := nvcc_script_of(command):
            setting = f'set(source_file "{source}")'
            changed = re.sub(r"(?m)^set\(source_file .*", lambda _: setting, _self_contained(read_optional(script)))
            return self._run(file.rule, command.replace(script, self._write("small.cmake", changed)))
        build_dir = self.graph.build.build_dir
        # The project's warnings are for its own code.
        words = (
            f"{shlex.quote(source)} -w" if os.path.normpath(os.path.join(build_dir, unquoted(w))) == file.path else w
            for w in tokens(_self_contained(command))
        )
        return self._run(file.rule, " ".join(words))

    def _generate(self, rule: Rule) -> None:
        if rule in self._made:
            return
        self._made.add(rule)
        if rule.kind != "custom" or len(rule.outputs) > MOST_GENERATED or len(self._made) > _MOST_GENERATORS:
            raise TooLong
        recipes = self.graph.recipes
        programs = {path for unit in self.graph.units.values() for path in unit.artifacts}
        for path in rule.inputs:
            earlier = recipes.by_output.get(path)
            if earlier and (earlier.kind == "custom" or not os.path.exists(path)):
                self._generate(earlier)
            elif path in programs and not os.path.exists(path):
                raise TooLong
        command = recipes.command(rule)
        if any(path in command and not os.path.exists(path) for path in programs):
            raise TooLong
        if output := self._run(rule, command, _GENERATE_SECONDS):
            raise _CannotMake(f"{os.path.basename(rule.outputs[0])} could not be generated: {complaint(output)}")

    def _generators(self, output: str, missing: str) -> list[Rule]:
        """Of a header that is missing, and of those in the error, which an earlier build may have left."""
        suffix = "/" + re.sub(r"^(?:\.\.?/)+", "", missing)
        return [
            rule
            for path, rule in self.graph.recipes.by_output.items()
            if rule.kind == "custom" and not rule.is_find_cuda and rule not in self._made
            if f"{path}:" in output or f"{path}(" in output or (missing and path.endswith(suffix)) or path == missing
        ]

    def _real(self, file: File) -> str | None:
        command = self._command(file)
        seconds = _COMPILE_SECONDS if self.is_thorough else _QUICK_SECONDS
        while (output := self._run(file.rule, command, seconds)) is not None:
            generators = self._generators(output, _missing_header(output))
            if not generators:
                break
            for rule in generators:
                self._generate(rule)
        return output

    def _unmade_directory(self, file: File) -> str | None:
        """An include directory that a step without declared outputs, such as POST_BUILD, may fill."""
        target, inside = self.graph.targets.get(file.target), self.graph.build.build_dir + "/"
        paths = (one.directory for language in target.flags for one in target.includes(language)) if target else ()
        return next((path for path in paths if path.startswith(inside) and not os.path.isdir(path)), None)

    def _verdict(self, what: str, file: File, output: str | None, detail: str = "") -> Check:
        if output is None:
            return Check(what, "passed", detail)
        header, step = _missing_header(output), self.graph.waits_for(file.target)
        if header and step:
            return Check(what, "skipped", f"{header} is missing, and the target {step} may make it")
        if header and (directory := self._unmade_directory(file)):
            return Check(what, "skipped", f"{header} is missing, and the build may put it in {directory}")
        if re.search(r"(?i)killed|out of memory|exhausted", output):
            return Check(what, "skipped", "the compiler ran out of memory")
        return Check(what, "failed", complaint(output).replace(self.scratch + os.sep, ""))

    def _passes_small(self, file: File, text: str) -> bool:
        try:
            return self.small(file, text) is None
        except TooLong:
            return False

    def check(self, file: File, stand_in: str, for_library: bool) -> Check:
        """`stand_in` is the text of the small file, should the real one be out of reach or not be asked for."""
        name = os.path.relpath(file.path, self.graph.build.source_dir)
        name = file.path if name.startswith("..") else name
        print(f"compiling {name}", flush=True)
        device_code = _HIP_FUNCTION if self.graph.is_hip(file) else _KERNEL * file.is_gpu
        what, text = f"compile a small file with the command of {name}", device_code + stand_in
        is_spared = not self.is_thorough and file.is_gpu
        if not self.is_thorough and for_library and not is_spared and self._passes_small(file, text):
            return Check(what, "passed", _SPARED)
        try:
            if not is_spared and not self.graph.needs_long_build(file.target):
                return self._verdict(f"compile {name}", file, self._real(file))
        except _CannotMake as error:
            return Check(f"compile {name}", "skipped", str(error))
        except TooLong:
            self._made.clear()
        try:
            output = self.small(file, text)
        except TooLong:
            return Check(what, "skipped", "it takes too long")
        return self._verdict(what, file, output, "the real file needs a long build" if self.is_thorough else _SPARED)


def _self_contained(command: str) -> str:
    """An object with relocatable device code links only after the device link of its whole target."""
    command = re.sub(r'(?<=[ ";])-dc(?=[ ";])', "-c", command)
    return re.sub(r"(-rdc|--relocatable-device-code)([= ;])true", r"\1\2false", command)


def _missing_header(output: str) -> str:
    match = re.search(_MISSING, output)
    return "".join(match.groups("")) if match else ""
