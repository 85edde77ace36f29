"""Slips that a user makes in a command that would have worked. None of them knows a project."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from benchmarks.cured.projects import CUDA, CUDNN, LAB, NCCL, Project

_WHEELS = f"{LAB}/envs/venv-cu12/lib/python3.11/site-packages/nvidia"
_RIVALS = {
    CUDA: ("/usr/local/cuda",),
    NCCL: (f"{LAB}/sdk/nccl-2.14", f"{_WHEELS}/nccl", f"{LAB}/envs/ml"),
    CUDNN: (f"{LAB}/sdk/cudnn-7.6", f"{_WHEELS}/cudnn"),
}
_OLD_EXPORTS = (
    ("CUDA_HOME", "/usr/local/cuda"),
    ("CUDA_PATH", "/usr/local/cuda-9.0"),
    ("CUDACXX", "/usr/local/cuda-11.8/bin/nvcc"),
    ("CUDAHOSTCXX", "/usr/bin/g++-8"),
    ("CUDAARCHS", "35"),
    ("CPATH", "/usr/local/cuda/include"),
    ("LIBRARY_PATH", "/usr/local/cuda/lib64"),
    ("NCCL_ROOT", _RIVALS[NCCL][0]),
)
_FORUM_FLAGS = (
    ("CMAKE_CUDA_COMPILER", "nvcc"),
    ("CMAKE_CUDA_HOST_COMPILER", "/usr/bin/gcc-7"),
    ("CUDA_HOST_COMPILER", "/usr/bin/gcc-7"),
    ("CMAKE_CUDA_FLAGS", "-arch=sm_30"),
    ("CUDA_NVCC_FLAGS", "-gencode=arch=compute_20,code=sm_20"),
    ("CMAKE_PREFIX_PATH", "/usr/local/cuda"),
    ("CMAKE_PREFIX_PATH", f"{LAB}/envs/ml"),
)


@dataclass
class Command:
    project: Project
    defines: dict[str, str]
    env: dict[str, str]

    @classmethod
    def that_works(cls, project: Project) -> "Command":
        env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": LAB, "LANG": "C.UTF-8"}
        return cls(project, {**project.switches, **project.paths, **dict([project.architectures])}, env)

    def argv(self, build: str) -> list[str]:
        defines = (f"-D{name}={value}" for name, value in self.defines.items())
        fixed = ("-GNinja", "-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON", *self.project.fixed)
        return ["cmake", f"-S{LAB}/{self.project.source}", f"-B{build}", *fixed, *defines]

    def take(self, dice: Random) -> tuple[str, str]:
        name = dice.choice(list(self.defines))
        return name, self.defines.pop(name)


def forgotten(command: Command, dice: Random) -> None:
    command.take(dice)


def no_paths(command: Command, dice: Random) -> None:
    command.defines = {name: value for name, value in command.defines.items() if name not in command.project.paths}


def exported_instead(command: Command, dice: Random) -> None:
    command.env.update([command.take(dice)])


def misspelt(command: Command, dice: Random) -> None:
    name, value = command.take(dice)
    lost = dice.randrange(1, len(name))
    command.defines[dice.choice((name.lower(), name[:lost] + name[lost + 1 :]))] = value


def switched_off(command: Command, dice: Random) -> None:
    command.defines[dice.choice(list(command.project.switches))] = "OFF"


def wrong_directory(command: Command, dice: Random) -> None:
    name, path = dice.choice(list(command.project.paths.items()))
    command.defines[name] = dice.choice((os.path.dirname(path), f"{path}/lib", path.replace(LAB, "/opt")))


def another_install(command: Command, dice: Random) -> None:
    name, path = dice.choice(list(command.project.paths.items()))
    right = next(prefix for prefix in _RIVALS if path.startswith(prefix))
    command.defines[name] = path.replace(right, dice.choice(_RIVALS[right]))


def odd_architectures(command: Command, dice: Random) -> None:
    command.defines[command.project.architectures[0]] = dice.choice(("30", "3.5", "sm_75", "75,80", "native", "120"))


def another_cmake(command: Command, dice: Random) -> None:
    tools = sorted(name for name in os.listdir(f"{LAB}/tools") if name.startswith("cmake-"))
    command.env["PATH"] = f"{LAB}/tools/{dice.choice(tools)}/bin:{command.env['PATH']}"


def environment_active(command: Command, dice: Random) -> None:
    prefix = dice.choice((CUDA, f"{LAB}/envs/ml"))
    command.env |= {"CONDA_PREFIX": prefix, "PATH": f"{prefix}/bin:{command.env['PATH']}"}


def compiler_too_new(command: Command, dice: Random) -> None:
    command.env |= {"CC": f"{LAB}/envs/gcc14/bin/gcc", "CXX": f"{LAB}/envs/gcc14/bin/g++"}


def path_typed_oddly(command: Command, dice: Random) -> None:
    name, path = dice.choice(list(command.project.paths.items()))
    command.defines[name] = dice.choice((path.replace(LAB, "~"), f"{path}/", os.path.basename(path), f'"{path}"'))


def old_lines_in_bashrc(command: Command, dice: Random) -> None:
    command.env.update(dice.sample(_OLD_EXPORTS, 2))


def advice_from_a_forum(command: Command, dice: Random) -> None:
    command.defines.update([dice.choice(_FORUM_FLAGS)])


MISTAKES: tuple[Callable[[Command, Random], None], ...] = (
    forgotten,
    no_paths,
    exported_instead,
    misspelt,
    switched_off,
    wrong_directory,
    another_install,
    odd_architectures,
    another_cmake,
    environment_active,
    compiler_too_new,
    path_typed_oddly,
    old_lines_in_bashrc,
    advice_from_a_forum,
)


def history(project: Project, seed: str) -> list[Command]:
    """A command with two or three mistakes. Every third time another follows in that shell, with one new mistake."""
    dice = Random(seed)
    commands = [Command.that_works(project)]
    for mistake in dice.sample(MISTAKES, dice.choice((2, 3))):
        if commands[0].defines:
            mistake(commands[0], dice)
    if dice.randrange(3) == 0:
        commands.append(Command(project, Command.that_works(project).defines, dict(commands[0].env)))
        dice.choice(MISTAKES)(commands[1], dice)
    return commands
