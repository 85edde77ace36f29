"""The fix for a build that pip drives through scikit-build. No cmake command installs the package."""

import os
import re
from fnmatch import fnmatchcase

from doctor.facts.case import Case
from doctor.facts.intent.environment import beats_cache
from doctor.fix.command import arguments
from doctor.fix.frontends.given import settings_from_scratch
from doctor.fix.frontends.pip_build import PipBuild, is_temporary, read_pip_build, recorded_arguments, split_arguments
from doctor.fix.frontends.pip_command import DEPENDENCIES_NOTE, KEEP_BUILD_NOTE, pip_fix
from doctor.model import ids
from doctor.model.report import Alternative, Finding, Fix

_SET_BY_BACKEND = re.compile(
    r"SKBUILD|(?:Python3?|PYTHON)_(?:EXECUTABLE|ROOT_DIR|INCLUDE_DIR|LIBRARY|FIND_|NumPy_|SABI_|VERSION_STRING)"
    r"|TORCH_BUILD_VERSION"
    r"|CMAKE_(?:BUILD_TYPE|INSTALL_PREFIX|MAKE_PROGRAM|MODULE_PATH|FIND_ROOT_PATH_MODE_PACKAGE)\b"
)
_PIP = ("python", "-m", "pip")
_OLDER_VARIABLE = "SKBUILD_CONFIGURE_OPTIONS"


def _earlier_arguments(case: Case, variable: str) -> tuple[list[str], dict[str, str]]:
    """Those in the shell or on record: the options that are no -D, and the -D by name."""
    words = iter(split_arguments(case.env.get(variable, "")) or recorded_arguments(case.build))
    others, settings = [], {}
    for word in words:
        word += next(words, "") if word in ("-D", "-U") else ""
        if definition := re.fullmatch(r"-D([^:=]+)(?::\w+)?=(.*)", word, re.DOTALL):
            settings[definition[1]] = definition[2]
        elif not word.startswith("-U"):
            others.append(word)
    return others, settings


def _settings(case: Case, fix: Fix, earlier: dict[str, str]) -> dict[str, str]:
    """All but those that an exported variable decides."""
    cleared = [edit.name for edit in fix.edits if edit.value is None]
    edited = {edit.name for edit in fix.edits}
    kept = {name: value for name, value in earlier.items() if not any(fnmatchcase(name, one) for one in cleared)}
    settings = {}
    for name, value in (kept | settings_from_scratch(case, fix.edits)).items():
        lasting = ";".join(item for item in value.split(";") if not is_temporary(item))
        if name in fix.environment(case.env) and beats_cache(case.profile, name) and name not in edited:
            continue
        if (name in edited or not _SET_BY_BACKEND.match(name)) and (lasting or not value):
            settings[name] = lasting
    return settings


def _notes(case: Case, pip: PipBuild, is_complete: bool) -> list[str]:
    notes = [DEPENDENCIES_NOTE]
    if not is_complete:
        untold = (
            "options whose default the project computes" if case.build.has_source else "the project's other options"
        )
        notes.insert(0, f"CMAKE_ARGS repeats what the cache shows that you gave; it cannot show that for {untold}.")
    if not pip.keeps_build_dir and pip.is_core:
        notes.append(KEEP_BUILD_NOTE)
    elif not pip.keeps_build_dir:
        notes.append("pip deletes its build directory: to keep it for cmake-doctor, add --no-clean.")
    return [" ".join(notes)]


def pip_form(case: Case, fix: Fix) -> Fix:
    pip = read_pip_build(case.build, case.env)
    variable = _OLDER_VARIABLE if not pip.is_core and _OLDER_VARIABLE in case.env else "CMAKE_ARGS"
    others, earlier = _earlier_arguments(case, variable)
    # Clearing matters only where pip comes back to this cache.
    cleared = [edit.argument for edit in fix.edits if edit.value is None] if pip.keeps_build_dir else []
    settings = [f"-D{name}={value}" for name, value in _settings(case, fix, earlier).items()]
    env = dict(fix.env)
    if pip.is_core and os.path.isabs(cmake := fix.argv[0]) and case.build.local:
        own = case.cache.value("CMAKE_COMMAND")
        env |= {"CMAKE_EXECUTABLE": cmake} if cmake != own and os.path.isfile(own) else {}
    notes = (*fix.notes, *_notes(case, pip, is_complete=bool(earlier)))
    command = pip_fix((*others, *cleared, *settings), pip.target, notes, pip.pip, env, variable)
    return command._replace(verified=fix.verified, edits=fix.edits, exports=fix.exports, cmake_argv=fix.argv)


def with_first_pip_run(case: Case, fix: Fix) -> Fix:
    """For a tree that was never configured, and whose Python package only pip can build."""
    target = ("--no-build-isolation", "-v", "-e", case.build.source_dir)
    run = pip_fix(arguments(edit for edit in fix.edits if edit.value is not None), target, (), _PIP, fix.env)
    other = Alternative("For the Python package, build through pip instead", (*_PIP, "install", *target), run.env)
    return fix._replace(alternatives=(other,))


def with_pip_help(finding: Finding) -> Finding:
    """Help that has the user run cmake is of no use here."""
    if finding.id == ids.CONFIGURE_FAILED:
        how = "CMake stores no error; to see it explained, run pip again with `-v 2>&1 | cmake-doctor explain`"
        return finding._replace(help=how)
    return finding
