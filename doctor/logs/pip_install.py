"""CMake flags in the form that a build driven by pip and scikit-build keeps."""

from doctor.fix.frontends.pip_command import DEPENDENCIES_NOTE, KEEP_BUILD_NOTE, from_index, pip_fix
from doctor.logs.context import Context
from doctor.logs.remedies import remedy_for
from doctor.model.report import Fix

_NOTES = (f"Keep whatever else you had in CMAKE_ARGS. {DEPENDENCIES_NOTE}", KEEP_BUILD_NOTE)


def pip_command(flags: tuple[str, ...], wants: tuple[str, ...], context: Context) -> Fix | None:
    """None when pip did not drive the build, or nothing shows that its backend reads CMAKE_ARGS."""
    pip = context.pip
    if not flags or not pip or not pip.scikit_build:
        return None
    # pip starts from an empty cache: there is nothing to clear, and the feature must be asked for again.
    switches = (remedy_for(f"{feature} on", context._replace(makefile=False)).flags for feature in wants)
    arguments = dict.fromkeys(flag for flag in (*" ".join(switches).split(), *flags) if flag.startswith("-D"))
    target = ("<SOURCE_DIR>",) if pip.checkout else from_index(pip.package or "<PACKAGE>")
    return pip_fix(arguments, ("--no-build-isolation", *target) if pip.no_isolation else target, _NOTES)
