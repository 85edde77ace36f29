"""What the names of flags and variables say by convention."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from doctor.model.features import ALWAYS_REPORTED, VERBS, feature_named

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
    """cuDNN or NCCL, which have to match the toolkit."""
    return next((name for name in ALWAYS_REPORTED[1:] if any(name in text.lower() for text in texts)), None)


def is_toolkit(name: str) -> bool:
    return bool(_TOOLKIT.match(name)) and not library_in(name)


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
    return feature if feature in ALWAYS_REPORTED and feature in flag.lower() else None


def nearest(typed: str, names: Iterable[str], project: str = "", count: int = 3) -> list[str]:
    def closeness(name: str) -> float:
        whole = SequenceMatcher(None, typed.upper(), name.upper()).ratio()
        core = SequenceMatcher(None, subject(typed, project), subject(name, project)).ratio()
        return max((whole + core) / 2, core * 0.9, 0.6 * (subject(typed, project) in name.upper().split("_")))

    ranked = sorted((-closeness(name), len(name), name) for name in set(names) if name != typed)
    return [name for score, _, name in ranked[:count] if -score >= 0.55]
