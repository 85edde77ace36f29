"""Runs one generated command, and finds the point of what it says."""

import os
import re
import signal
import subprocess
import sys
import tempfile

_MOST_LINES = 3
_TELLING = r"(?i)\berror\b|\bfatal\b|undefined (?:ref|sym)|not found|cannot find|no such file"


class TooLong(Exception):
    pass


def failure_of(command: str, directory: str, seconds: float) -> str | None:
    """Its output, if it fails."""
    env = {**os.environ, "LC_ALL": "C"}
    with tempfile.NamedTemporaryFile() as script, tempfile.TemporaryFile() as output:
        script.write(os.fsencode(command))  # A link line can be longer than an argument may be.
        script.flush()
        # On Linux the sandbox ends every descendant, whatever its session.
        apart = sys.platform == "linux"
        process = subprocess.Popen(
            ["/bin/sh", script.name], stdout=output, stderr=output, cwd=directory, env=env, start_new_session=apart
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            (os.killpg if apart else os.kill)(process.pid, signal.SIGKILL)
            process.wait()
            raise TooLong from None
        output.seek(0)
        text = re.sub(r"\x1b\[[\d;]*[mK]", "", output.read().decode(errors="replace"))
        return text.replace(f"{script.name}: ", "") if status else None


def complaint(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    noise = r"\d* *\||CMake Error at|Error generating|collect2"
    telling = [line for line in lines if re.search(_TELLING, line) and not re.match(noise, line)]
    return "\n".join(line[:400] for line in list(dict.fromkeys(telling or lines))[:_MOST_LINES]) or "no message"
