"""Flags that were passed with -D and that the project does not read."""

import re
from collections.abc import Iterator

from doctor.cmake.build import Build
from doctor.cmake.cache import Entry, is_boolean, is_true
from doctor.cmake.generated import listfiles_read
from doctor.cmake.outcome import last_outcome
from doctor.facts.intent.model import Ask
from doctor.facts.intent.spelling import meant_flags
from doctor.model.features import feature_named
from doctor.model.report import Evidence
from doctor.projects.profile import Profile
from doctor.reading import read_optional

_FEW = 100
_CMAKES_OWN = re.compile(r"(?:CMAKE|CTEST|CPACK|FETCHCONTENT|SKBUILD|VCPKG)|BUILD_(?:SHARED_LIBS|TESTING)$|_")


def own_flag(profile: Profile, name: str, value: str) -> tuple[str, str] | None:
    """This project's flag and value for a feature's flag in another spelling; the feature, where it has no flag."""
    feature, enabled = feature_named(name), is_true(value)
    if name.upper() == "CPU_ONLY":
        feature, enabled = "cuda", not enabled
    if feature not in profile.features or not is_boolean(value):
        return None
    switches = profile.features[str(feature)].switches
    if switches and switches[0].name != name:
        return switches[0].name, switches[0].text(enabled)
    return str(feature), "ON" if enabled else "OFF"


def _never_mentioned(build: Build, candidates: list[Entry]) -> set[Entry] | None:
    """None when it cannot be known. UNINITIALIZED proves nothing: a project may read what it never declares."""
    files = listfiles_read(build) if last_outcome(build) == "generated" else []
    for path in files:
        if not candidates:
            break
        text = read_optional(path)
        # Searching for a few names is quicker than splitting the text, and for many it is slower.
        words = set(re.findall(r"\w+", text)) if len(candidates) > _FEW else text
        candidates = [
            entry
            for entry in candidates
            if entry.name not in (words if entry.name.isidentifier() else text)
            or not re.search(rf"\b{re.escape(entry.name)}\b", text)
        ]
    return set(candidates) if files else None


def unread_flags(build: Build, profile: Profile) -> Iterator[Ask]:
    """Each as the request that was meant; its name is empty where no real flag is near."""
    cache = build.cache
    switches = (
        {switch.name for spec in profile.features.values() for switch in spec.switches} if profile.known else set()
    )
    candidates = [
        entry
        for entry in cache
        if entry.undeclared
        and is_boolean(entry.value)
        and entry.name not in (*switches, *profile.options)
        and not _CMAKES_OWN.match(entry.name)
    ]
    if not candidates:
        return
    unread = _never_mentioned(build, candidates)
    real = {entry.name for entry in cache if entry.type == "BOOL"} | switches | set(profile.options)
    typos = meant_flags((entry.name for entry in candidates), real)
    for entry in candidates:
        borrowed = own_flag(profile, entry.name, entry.value) if profile.known else None
        # A project's sources may name another project's flag in a comment or a macro, so a profile's word counts.
        if unread is not None and entry not in unread and not borrowed:
            continue
        near = typos[entry.name]
        meant = borrowed or (near and (near, "ON" if is_true(entry.value) else "OFF"))
        if unread is None and not (meant and (borrowed or near in switches or str(near).upper() == entry.name.upper())):
            continue
        name, value = meant or ("", entry.value)
        if not name and not profile.known:
            name, value = own_flag(profile, entry.name, entry.value) or (name, value)
            name = name if name in real else ""
        text = f"-D{entry.name}={entry.value} was passed, and {profile.name} reads no variable of that name"
        yield Ask("typo", name, value, (Evidence(text, "CMakeCache.txt", entry.line),), typo=entry.name)
