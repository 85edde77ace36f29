"""Which option turns a feature on, where no profile says. Names only order the guesses; replay tries them."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from doctor.cmake.build import Build
from doctor.cmake.cache import Entry, is_boolean, is_true
from doctor.cmake.generated import listfiles_read
from doctor.cmake.outcome import last_outcome
from doctor.model.features import VERBS
from doctor.projects.profile import Switch
from doctor.reading import read_optional

_WORDS = {"cuda": ("CUDA", "CUBLAS"), "rocm": ("ROCM", "HIP", "HIPBLAS")}
"""What options call a device. Any other feature goes by its own name."""
_NEGATIONS = ("NO", "DISABLE", "WITHOUT", "SKIP")
_NOT_A_SWITCH = re.compile(
    r"^(?:CMAKE|CPACK)_|(?:^|_)(?:HAVE|HAS|SYSTEM|STATIC|SHARED|DLOPEN|FORCE|TESTS?|EXAMPLES?|DETECT|DEBUG)_", re.I
)
_SELECTOR = re.compile(r"(?i)(?:^|_)(?:BACKENDS?|GPU|DEVICE|ACCEL|ACCELERATOR|RUNTIME|API|PLATFORM)$")
_OTHER_API = re.compile(r"(?i)opencl|opengl|vulkan|sycl|metal|rocm|\bhip|webgpu|direct")


def subprojects(build: Build) -> dict[str, str]:
    """The source directory of each project that the top one has added, by name."""
    entries = (one for one in build.cache if one.type == "STATIC" and one.name.endswith("_SOURCE_DIR"))
    return {one.name.removesuffix("_SOURCE_DIR"): one.value for one in entries if one.value != build.source_dir}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper())


def _is_named_for(prefix: str, project: str) -> bool:
    return bool(prefix and project) and (_letters(project).startswith(prefix) or prefix.startswith(_letters(project)))


def _parse(build: Build, name: str, word: str) -> tuple[str, bool] | None:
    """The prefix and the enabling value of APP_USE_CUDA, APP_CUDA_BACKEND or NO_CUDA. APP_CLANG_CUDA has none."""
    verb = "|".join((*VERBS, *_NEGATIONS, "BACKEND"))
    form = rf"(?:(.+?)_)??((?:(?:{verb})_?)*)(?:(?:CUDA|GPU|NVIDIA|AMD)_)?{word}((?:_(?:{verb}|ON|ACCELERATION))*)"
    found = re.fullmatch(form, name.upper().replace("-", "_"))
    if not found or _NOT_A_SWITCH.search(name):
        return None
    prefix, verbs = found[1] or "", found[2] + found[3]
    projects = map(_letters, (build.cache.value("CMAKE_PROJECT_NAME"), *subprojects(build)))
    if "_" in prefix and not verbs and _letters(prefix) not in projects:
        return None
    return _letters(prefix), not any(negation in verbs for negation in _NEGATIONS)


@lru_cache(maxsize=2)
def _configured_text(build: Build) -> str:
    files = listfiles_read(build) if last_outcome(build) == "generated" else []
    root = build.cache.value("CMAKE_ROOT")
    return "\n".join(read_optional(path) for path in files if not path.startswith(root))


def _is_of_unconfigured_project(build: Build, entry: Entry, prefix: str) -> bool:
    """Its parent has set it in advance, or it is left from an earlier run."""
    cache = build.cache
    projects = (cache.value("CMAKE_PROJECT_NAME"), *subprojects(build))
    if not prefix or entry.undeclared or any(_is_named_for(prefix, name) for name in projects):
        return False
    if text := _configured_text(build):
        # A macro may put the name together, and then it stands nowhere.
        uses = re.findall(rf"(?i)(set\s*\(\s*)?\b{re.escape(entry.name)}\b", text)
        return all(uses) and (bool(uses) or prefix.lower() not in text.lower())
    return not entry.help and any(other.help for other in cache if other.name.startswith("CMAKE_CXX_FLAGS"))


def _default(build: Build, name: str) -> bool | None:
    """False where the project declares it OFF, so that ON is the user's."""
    if not build.has_source:
        return None
    texts = [build.source_text("CMakeLists.txt")]
    if build.cache.is_on(name):
        texts += build.main_listfiles.values()
        if not any(re.search(rf"(?i)set\s*\(\s*{re.escape(name)}\s", text) for text in texts):
            texts += [read_optional(os.path.join(path, "CMakeLists.txt")) for path in subprojects(build).values()]
    declared_off = re.compile(rf'(?m)^(?i:option) ?\(\s*{re.escape(name)}\s+"[^"]*"\s*(?:OFF\s*)?\)')
    return False if any(map(declared_off.search, texts)) else None


def _booleans(build: Build, words: tuple[str, ...]) -> list[tuple[Entry, bool]]:
    """With their enabling values. Declared ones first, then the top project's, then USE_CUDA before APP_USE_CUDA."""
    ranked = []
    for entry in build.cache:
        if entry.type not in ("BOOL", "UNINITIALIZED"):
            continue
        # A name such as APP_CUBLAS that nothing declares is most likely a retired one.
        for rank, word in enumerate(words):
            if entry.undeclared and word.endswith("BLAS"):
                continue
            parsed = _parse(build, entry.name, word) if word in entry.name.upper() and is_boolean(entry.value) else None
            if parsed and not _is_of_unconfigured_project(build, entry, parsed[0]):
                is_own = _is_named_for(parsed[0], build.cache.value("CMAKE_PROJECT_NAME"))
                is_inner = not is_own and any(_is_named_for(parsed[0], name) for name in subprojects(build))
                ranked.append(((entry.undeclared, is_inner, rank, len(entry.name)), entry, parsed[1]))
    return [(entry, enabling) for _, entry, enabling in sorted(ranked)]


def _choices(build: Build, words: tuple[str, ...]) -> Iterator[Switch]:
    """Options such as BACKEND=cuda: by their value, their list of values, their help, or a comparison."""
    value = rf"(?i:{'|'.join(words[:2])})"
    for entry in build.cache:
        if entry.type not in ("STRING", "UNINITIALIZED") or entry.name.startswith(("CMAKE_", "CPACK_")):
            continue
        listed = build.cache.properties.get(f"{entry.name}-STRINGS", "").split(";")
        is_selector = _SELECTOR.search(entry.name)
        offered = [*listed, entry.value] if is_selector else listed
        # A help text shows values only where the present one is among them.
        told = re.findall(r"[\w-]+", entry.help) if is_selector and not listed[0] else []
        offered += told if entry.value in told else []
        if choice := next((one for one in offered if one and re.fullmatch(value, one)), None):
            yield Switch(entry.name, None, choice=choice)
    top = build.source_text("CMakeLists.txt")
    for name, choice in re.findall(rf'\b(\w+)\}}?"?\s+(?:STREQUAL|MATCHES)\s+"?\^?({value})\$?["\s)]', top):
        is_input = name in build.cache or re.search(rf"(?i)if\s*\((?:NOT |DEFINED )*{name}\s*\)", top)
        if is_input and _SELECTOR.search(name):
            yield Switch(name, False, choice=choice)


def _may_mean_cuda(build: Build, entry: Entry, enabling: bool) -> bool:
    """An option that only says GPU may mean OpenCL or HIP. Where it is on and means CUDA, that was searched for."""
    if re.search(r"(?i)cuda|nvidia", entry.help):
        return True
    searched = any(re.match(r"(?:CMAKE_)?CUDA(?:Toolkit)?_", one.name) and not one.undeclared for one in build.cache)
    return not _OTHER_API.search(entry.help) and (searched or is_true(entry.value) != enabling)


def names_feature(switch: Switch, feature: str) -> bool:
    """False for USE_GPU and CPU_ONLY, which are the weakest of guesses."""
    return bool(switch.choice) or any(word in switch.name.upper() for word in _WORDS.get(feature, (feature.upper(),)))


def guessed_switches(build: Build, feature: str) -> tuple[Switch, ...]:
    def as_switch(entry: Entry, enabling: bool) -> Switch:
        return Switch(entry.name, _default(build, entry.name) if enabling else None, enabling)

    words = _WORDS.get(feature, (feature.upper(),))
    named = _booleans(build, words)
    if named and (not named[0][0].undeclared or feature not in _WORDS):
        return (as_switch(*named[0]),)
    if feature not in _WORDS:
        return ()
    choice = next(_choices(build, words), None)
    if named and not choice:
        return (as_switch(*named[0]),)
    general = _booleans(build, ("GPU",)) + [(one, False) for one in build.cache if one.name.endswith("CPU_ONLY")]
    if choice:
        # USE_GPU=ON with GPU_API=cuda. The one that is closed is the one to name.
        gates = [Switch(entry.name, None, on) for entry, on in general[:1] if entry.name != choice.name]
        is_chosen = choice.admits(build.cache.value(choice.name))
        return (*gates, choice) if is_chosen else (choice, *gates)
    return tuple(as_switch(*one) for one in general if feature == "cuda" and _may_mean_cuda(build, *one))[:1]
