"""Regenerates the README's picture from a real run: LAB=/path/to/lab python -m tools.screenshot

It needs stock Caffe in $LAB/src/caffe-stock, and works in $LAB/caffe, which must not exist.
"""

import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).resolve().parents[1]
COLUMNS = 100


def _on_a_terminal(argv: list[str], cwd: Path, env: dict[str, str]) -> str:
    reader, writer = pty.openpty()
    output = b""
    with subprocess.Popen(argv, cwd=cwd, env=env, stdout=writer):
        os.close(writer)
        try:
            while chunk := os.read(reader, 4096):
                output += chunk
        except OSError:  # Linux reports the end of a terminal's output so.
            pass
    return output.decode().replace("\r\n", "\n")


def main() -> None:
    home = Path(os.environ["LAB"])
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(home), "LANG": "C.UTF-8", "TERM": "xterm-256color"}
    source = Path(shutil.copytree(home / "src/caffe-stock", home / "caffe", symlinks=True))
    try:
        (source / "Makefile.config").write_text("USE_NCCL := 1\n")
        (build := source / "build").mkdir()
        subprocess.run(["cmake", ".."], cwd=build, env=env, capture_output=True, check=False)
        shell = env | {"COLUMNS": str(COLUMNS), "PYTHONPATH": str(ROOT)}
        answer = _on_a_terminal([sys.executable, "-m", "doctor"], build, shell).replace(str(home), "/home/me")
    finally:
        shutil.rmtree(source)
    console = Console(record=True, width=COLUMNS)
    console.print(Text.assemble(("~/caffe/build$ ", "dim"), "cmake-doctor\n", Text.from_ansi(answer)))
    console.save_svg(str(ROOT / "docs/answer.svg"), title="")


if __name__ == "__main__":
    main()
