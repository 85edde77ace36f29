"""Facts about each CUDA release, for toolkits whose files are not at hand. Drivers are those of Linux."""

from itertools import pairwise
from typing import NamedTuple

from probes.model import CompilerLimits
from probes.versions import version_key


class _Release(NamedTuple):
    version: str
    limits: CompilerLimits
    driver: str | None
    adds: tuple[int, ...] = ()
    drops: tuple[int, ...] = ()


# Where updates of one release differ, the row has the widest limit, so that a working compiler is never refused.
_RELEASES = (
    _Release("8.0", CompilerLimits(5, 3, None, 1900), "367.48", adds=(20, 21, 30, 32, 35, 37, 50, 52, 53, 60, 61, 62)),
    _Release("9.0", CompilerLimits(6, 3, None, 1911), "384.81", adds=(70, 72), drops=(20, 21)),
    _Release("9.1", CompilerLimits(6, 4, None, 1911), "390.46"),
    _Release("9.2", CompilerLimits(7, 5, None, 1913), "396.26"),
    _Release("10.0", CompilerLimits(7, 6, None, 1919), "410.48", adds=(75,)),
    _Release("10.1", CompilerLimits(8, 8, None, 1929), "418.39"),
    _Release("10.2", CompilerLimits(8, 8, None, 1929), "440.33"),
    _Release("11.0", CompilerLimits(9, 9, None, 1929), "450.51.05", adds=(80,), drops=(30, 32)),
    _Release("11.1", CompilerLimits(10, 10, None, 1929), "455.23", adds=(86,)),
    _Release("11.2", CompilerLimits(10, 11, None, 1929), "460.27.03"),
    _Release("11.3", CompilerLimits(10, 11, None, 1929), "465.19.01"),
    _Release("11.4", CompilerLimits(11, 12, None, 1929), "470.42.01", adds=(87,)),
    _Release("11.5", CompilerLimits(11, 12, None, 1929), "495.29.05"),
    _Release("11.6", CompilerLimits(11, 13, 1910, 1939), "510.39.01"),
    _Release("11.7", CompilerLimits(11, 13, 1910, 1939), "515.43.04"),
    _Release("11.8", CompilerLimits(11, 14, 1910, 1939), "520.61.05", adds=(89, 90)),
    _Release("12.0", CompilerLimits(12, 14, 1910, 1939), "525.60.13", drops=(35, 37)),
    _Release("12.1", CompilerLimits(12, 15, 1910, 1939), "530.30.02"),
    _Release("12.2", CompilerLimits(12, 16, 1910, 1939), "535.54.03"),
    _Release("12.3", CompilerLimits(12, 16, 1910, 1939), "545.23.06"),
    _Release("12.4", CompilerLimits(13, 17, 1910, 1949), "550.54.14"),
    _Release("12.5", CompilerLimits(13, 17, 1910, 1949), "555.42.02"),
    _Release("12.6", CompilerLimits(13, 18, 1910, 1949), "560.28.03"),
    _Release("12.8", CompilerLimits(14, 19, 1910, 1949), "570.26", adds=(100, 101, 120)),
    _Release("12.9", CompilerLimits(14, 19, 1910, 1949), "575.51.03", adds=(103, 121)),
    _Release(
        "13.0",
        CompilerLimits(15, 20, 1920, 1949),
        "580.65.06",
        adds=(88, 110),
        drops=(50, 52, 53, 60, 61, 62, 70, 72, 101),
    ),
    _Release("13.1", CompilerLimits(15, 21, 1920, 1949), "590.44.01"),
    _Release("13.2", CompilerLimits(15, 21, 1920, 1959), "595"),
    _Release("13.3", CompilerLimits(15, 21, 1920, 1959), None),
    _Release("13.4", CompilerLimits(16, 22, 1920, 1959), None, adds=(107,)),
    _Release("13.5", CompilerLimits(16, 22, 1920, 1959), None),
)
_BY_VERSION = {release.version: release for release in _RELEASES}

# From CUDA 11 on, every release of a major runs on the driver of its first.
_MAJOR_FLOORS = {11: "450.80.02", 12: "525.60.13", 13: "580"}


def _release(version: str | None) -> _Release | None:
    return _BY_VERSION.get(".".join(map(str, version_key(version)[:2])))


def is_known(version: str | None) -> bool:
    return _release(version) is not None


def architectures(version: str | None) -> tuple[int, ...]:
    """What this release compiles for. One after the table gets the newest row; one before it, or a bare major, ()."""
    key = version_key(version)[:2]
    supported: set[int] = set()
    for release in _RELEASES:
        if len(key) == 2 and version_key(release.version) <= key:
            supported = supported.union(release.adds).difference(release.drops)
    return tuple(sorted(supported))


def variants(version: str | None) -> frozenset[str]:
    """The architectures that it also has with a suffix: "90a"."""
    key, numbers = version_key(version), architectures(version)
    first = {"a": 90 if key >= (12,) else None, "f": 100 if key >= (12, 9) else None}
    return frozenset(f"{n}{suffix}" for suffix, lowest in first.items() for n in numbers if lowest and n >= lowest)


def compiler_limits(version: str | None) -> CompilerLimits:
    """No limits for a release that is not known: each one raises them."""
    release = _release(version)
    return release.limits if release else CompilerLimits()


def release_driver(version: str | None) -> str | None:
    """The driver that came with the release. Between the floor and this one, some features are missing."""
    release = _release(version)
    return release.driver if release else None


def driver_floor(version: str | None) -> str | None:
    """The driver below which nothing built with this release runs."""
    key = version_key(version)
    floors = (_MAJOR_FLOORS.get(key[0]) if key else None, release_driver(version))
    return min((floor for floor in floors if floor), key=version_key, default=None)


def compiles_ptx(driver: str, version: str | None) -> bool:
    """Each release has a newer PTX, and a branch of the driver to compile it. True where that is not known."""
    key, branch = version_key(version)[:2], version_key(driver)[:1]
    earlier = [
        release for release in _RELEASES if release.driver and len(key) == 2 and version_key(release.version) <= key
    ]
    if not earlier:
        return True
    needed = version_key(earlier[-1].driver)[:1]
    return branch >= needed if version_key(earlier[-1].version) == key else branch > needed


def newest_cuda_for_driver(driver: str) -> str | None:
    """The newest release that the driver supports in full. Later releases of the same major run on it too."""
    key = version_key(driver)
    return next((one.version for one in reversed(_RELEASES) if one.driver and version_key(one.driver) <= key), None)


def first_cuda_for(architecture: int) -> str | None:
    """The first release that has the architecture; "8.0" also stands for the releases before the table."""
    return next((release.version for release in _RELEASES if architecture in release.adds), None)


def last_cuda_for(architecture: int) -> str | None:
    """The last release that has the architecture; None when it was never dropped, or never existed."""

    return next((before.version for before, release in pairwise(_RELEASES) if architecture in release.drops), None)


def packaged_versions() -> list[str]:
    """Oldest first."""
    return [release.version for release in _RELEASES]
