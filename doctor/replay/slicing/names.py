"""What the names of flags and variables say by convention."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from doctor.model.features import ALWAYS_REPORTED, LIBRARIES, VERBS, feature_named

_PLATFORM = re.compile(
    r"(?:WIN32|WIN64|WINCE|WINRT|WINDOWS\w*|MSVC\w*|MINGW|MSYS|CYGWIN|APPLE|IOS|XCODE|UNIX|LINUX|BSD|ANDROID\w*|QNX"
    r"|EMSCRIPTEN|CMAKE_(?:HOST_\w+|SYSTEM_\w+|CROSSCOMPILING|VERSION|SIZEOF_VOID_P|GENERATOR|\w*COMPILER_(?:ID|IS)\w*))$"
)
_RESULT = re.compile(r"(?:^|_)(?:HAVE|HAS|FOUND|WORKS|SUPPORTS|SUPPORTED|AVAILABLE|DETECTED|COMPILES)(?:_|$)")
_TOOLKIT = re.compile(r"(?i)cuda(?:toolkit)?(?:_|$)|CMAKE_CUDA_COMPILER")


def is_platform(name: str) -> bool:
    return bool(_PLATFORM.match(name))


def is_result(name: str) -> bool:
    """It records what was detected, so setting it would only pretend."""
    return bool(_RESULT.search(name.upper()))


def is_scratch(name: str) -> bool:
    """A helper's own variable, which means nothing to the user."""
    return name.startswith(("_", "ARG")) or name.islower()


def library_in(*texts: str) -> str | None:
    """The library of the catalogue that a name or a message is about. "mpi" is in "compile", so words count."""
    text = " ".join(texts).lower()
    words = {word.removeprefix("lib") for form in (r"[a-z0-9]+", r"\w+") for word in re.findall(form, text)}
    for name, row in LIBRARIES.items():
        if name in text if name in ALWAYS_REPORTED else not words.isdisjoint(map(str.lower, (name, *row.stems))):
            return name
    return None


def is_beside_toolkit(*texts: str) -> bool:
    library = library_in(*texts)
    return library is not None and not LIBRARIES[library].in_toolkit


def is_toolkit(name: str) -> bool:
    return bool(_TOOLKIT.match(name)) and not is_beside_toolkit(name)


def subject(flag: str, project: str = "") -> str:
    """What a flag is about: FOO_USE_ZLIB, WITH_ZLIB and ZLIB_SUPPORT all give ZLIB."""
    words = flag.upper().split("_")
    verbs = [position for position, word in enumerate(words[:-1]) if word in VERBS]
    if verbs:
        words = words[verbs[-1] + 1 :]
    elif len(words) > 1 and words[-1] not in VERBS and project.upper().startswith(words[0]):
        words = words[1:]
    return "_".join(word for word in words if word not in VERBS) or flag.upper()


def is_about(text: str, topic: str) -> bool:
    """Snappy_LIBS is about SNAPPY, and LibLZMA about LZMA."""
    text, topic = (re.sub(r"[\W_]|^lib", "", word.lower()) for word in (text, topic))
    return text == topic or (len(topic) > 2 and topic in text) or (len(text) > 2 and topic.endswith(text))


def feature_of(flag: str) -> str | None:
    """Replay takes no flag for a GPU feature's unless it names that: USE_GPU may mean OpenCL."""
    feature = feature_named(flag, after_prefix=True)
    return feature if feature in ("cuda", *LIBRARIES) and feature in flag.lower() else None


def nearest(typed: str, names: Iterable[str], project: str = "", count: int = 3) -> list[str]:
    def closeness(name: str) -> float:
        whole = SequenceMatcher(None, typed.upper(), name.upper()).ratio()
        core = SequenceMatcher(None, subject(typed, project), subject(name, project)).ratio()
        return max((whole + core) / 2, core * 0.9, 0.6 * (subject(typed, project) in name.upper().split("_")))

    ranked = sorted((-closeness(name), len(name), name) for name in set(names) if name != typed)
    return [name for score, _, name in ranked[:count] if -score >= 0.55]
