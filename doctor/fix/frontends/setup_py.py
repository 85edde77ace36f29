"""The fix for someone who builds with setup.py or pip, and passes options in the environment."""

import re

from doctor.facts.case import Case
from doctor.facts.intent.sources import driven_by_setup_py
from doctor.model.report import Alternative, Fix

_PREFIX_OF = {
    "NCCL_INCLUDE_DIRS": "NCCL_ROOT",
    "NCCL_INCLUDE_DIR": "NCCL_ROOT",
    "CUDNN_INCLUDE_PATH": "CUDNN_ROOT",
    "CUDNN_INCLUDE_DIR": "CUDNN_ROOT",
}
_IMPLIED_BY_PREFIX = ("NCCL_LIBRARIES", "CUDNN_LIBRARY_PATH", "CUDNN_LIBRARY")


def _environment_form(case: Case, fix: Fix) -> dict[str, str] | None:
    """None when some edit has no spelling there. Clearing needs none: the cache is deleted."""
    env = dict(fix.env)
    for name, value, in_environment in fix.edits:
        if value is None or in_environment:
            continue
        if re.fullmatch(str(case.profile.setup_py_reads), name):
            env[name] = {"ON": "1", "OFF": "0"}.get(value, value)
        elif name in _PREFIX_OF and value.endswith("/include"):
            env[_PREFIX_OF[name]] = value.removesuffix("/include")
        elif name == "CUDA_TOOLKIT_ROOT_DIR":
            env["CUDA_PATH"] = env["CUDA_HOME"] = value
        elif name == "NCCL_LIBRARIES" and value.endswith(".so.2"):
            env |= {"NCCL_ROOT": value.removesuffix("/lib/libnccl.so.2"), "NCCL_VERSION": "2"}
        elif not (name in _IMPLIED_BY_PREFIX and re.search(r"/lib(64)?/lib\w+\.so$", value)):
            return None
    return env


def with_setup_py_form(case: Case, fix: Fix) -> Fix:
    first_run = not case.build.configured and bool(case.profile.setup_py_reads)
    if not (first_run or driven_by_setup_py(case.build, case.profile)):
        return fix
    env = _environment_form(case, fix)
    if first_run:
        other = Alternative(
            "For the Python package, build through setup.py instead", ("python", "setup.py", "develop"), env or {}
        )
        return fix._replace(alternatives=((other,) if env is not None else ()))
    note = "setup.py and pip ignore new environment variables once the cache exists, and keep what this command sets."
    if env is None:
        return fix._replace(notes=(*fix.notes, note + " No environment variable can say the same."))
    label = "Or start the cache afresh from the source directory, with all your earlier variables still set"
    other = Alternative(label, ("python", "setup.py", *case.profile.setup_py_rerun), env)
    return fix._replace(notes=(*fix.notes, note), alternatives=(other,))
