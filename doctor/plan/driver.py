"""What the target's driver can do with the code of a toolkit."""

import os
from typing import NamedTuple

from doctor.facts.case import Case
from doctor.model.report import Evidence
from probes import releases
from probes.files import sysroot
from probes.model import Toolkit
from probes.versions import version_key


class Shortfall(NamedTuple):
    """The driver is older than the toolkit, and so cannot compile its PTX."""

    driver: str
    """As a sentence names it: "driver 535.54"."""
    needs: str = ""
    """What it takes for anything to run at all; empty when machine code runs."""
    because: tuple[Evidence, ...] = ()


def _of_driver(driver: str, cuda: str | None) -> Shortfall | None:
    floor = releases.driver_floor(cuda)
    if floor and version_key(driver) < version_key(floor)[: len(version_key(driver))]:
        return Shortfall(f"driver {driver}", f"needs driver {floor} or later, and the driver is {driver}")
    return None if releases.compiles_ptx(driver, cuda) else Shortfall(f"driver {driver}")


def _of_jetpack(case: Case, cuda: str | None) -> Shortfall | None:
    if case.named_gpus or case.cross_compiling or not case.build.local:
        return None
    from probes.driver import jetpack_cuda

    own = jetpack_cuda(sysroot(case.env))
    if not own or version_key(cuda) <= version_key(own):
        return None
    runs = version_key(own) >= (11,) and version_key(cuda)[0] == version_key(own)[0]
    needs = "" if runs else f"needs a newer JetPack: this one's driver is for CUDA {own}"
    return Shortfall(f"JetPack's driver for CUDA {own}", needs)


def _with_compat(case: Case, toolkit: Toolkit, short: Shortfall) -> Shortfall | None:
    """A toolkit or a container can bring a newer user-space driver along."""
    from probes.driver import compat_library, loaded_compat
    from probes.gpus import is_consumer_card

    loaded = loaded_compat(case.env, toolkit.prefix)
    library = loaded or compat_library(toolkit.prefix)
    if library is None:
        return short
    directory = os.path.dirname(library.path)
    cards = case.request.gpu or [gpu.name for gpu in case.machine.gpus]
    if card := next(filter(is_consumer_card, cards), None):
        why = f"{directory} has a newer driver library, which does not work on a consumer card such as {card}"
    elif not loaded:
        why = f"{directory} has a newer driver library, which counts only when it is first in LD_LIBRARY_PATH"
    else:
        # On a Jetson the library has no number, and is that of its toolkit.
        return _of_driver(library.version, toolkit.version) if library.version else None
    return short._replace(because=(Evidence(why),))


def shortfall(case: Case, toolkit: Toolkit) -> Shortfall | None:
    """None too where the driver is not known."""
    short = _of_driver(case.driver, toolkit.version) if case.driver else _of_jetpack(case, toolkit.version)
    return _with_compat(case, toolkit, short) if short and case.build.local else short
