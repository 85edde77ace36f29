"""Explains why a CMake build will not use its GPU libraries. The names in __all__ are public; all else is private."""

from typing import TYPE_CHECKING

from doctor.model.errors import DoctorError
from doctor.version import __version__

if TYPE_CHECKING:
    from doctor.api import diagnose, explain, probe
    from doctor.model.results import Diagnosis, Explanation, Finding, Fix, Install, Inventory

__all__ = [
    "Diagnosis",
    "DoctorError",
    "Explanation",
    "Finding",
    "Fix",
    "Install",
    "Inventory",
    "__version__",
    "diagnose",
    "explain",
    "probe",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        # On first use, so that the command line does not pay for it.
        if name not in __all__:
            raise AttributeError(f"module 'doctor' has no attribute {name!r}")
        from doctor import api
        from doctor.model import results

        return getattr(results if name[0].isupper() else api, name)
