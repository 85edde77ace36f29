"""The entry through which a project without a profile chooses its GPU architectures."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from doctor.cmake.generated import listfiles_read
from doctor.facts.architectures import Commands
from doctor.facts.case import Case
from doctor.model.report import Evidence
from doctor.projects.architectures import ArchitectureSetting, ArchName, OwnList, codes_in
from doctor.reading import read_optional

_NAMED_SO = r"(?i)(?:CUDA|GPU|NVCC|SM)\w*(?:ARCH|COMPUTE|CAPABILIT|GENCODE)|COMPUTE_CAP|(?:^|_)SMS?$"
_ITEM = r"(?:sm_?|compute_)?\d{1,2}\.?\d[af]?(?:-real|-virtual|\+PTX|\([\d.]+\))?"
_LIST = rf"{_ITEM}(?:[;, ]+{_ITEM})*;?"


def read_sources(case: Case, paths: Iterable[str]) -> dict[str, str]:
    """The project's listfiles that speak of architectures, without their comments."""
    top = f"{case.build.source_dir}/"
    own = (path for path in (*paths, f"{top}CMakeLists.txt") if case.build.has_source and path.startswith(top))
    texts = ((path.removeprefix(top), read_optional(path)) for path in own if "/CMakeFiles/" not in path)
    return {file: re.sub(r"(?m)^[ \t]*#.*", "", text) for file, text in texts if re.search("(?i)arch|gencode", text)}


@lru_cache(maxsize=4)
def sources(case: Case) -> dict[str, str]:
    return read_sources(case, listfiles_read(case.build))


def _takes_one(name: str, text: str) -> bool:
    return bool(re.search(rf"(?:sm|compute)_\$\{{{name}\}}", text))


def cached_lists(case: Case, text: str, by_name: bool = True) -> Iterator[OwnList]:
    """Entries that hold a list of architectures. `text` is that of the listfiles."""
    for entry in case.cache:
        is_own = entry.type in ("STRING", "UNINITIALIZED") and not entry.name.startswith("CMAKE_")
        if is_own and entry.value[:1] in "123456789sc" and re.fullmatch(_LIST, entry.value):
            name = re.escape(entry.name)
            if re.search(_NAMED_SO, entry.name) or (not by_name and re.search(rf"\b{name}\b", text)):
                yield OwnList((entry.name,), entry.value, _takes_one(name, text))


def unset_lists(case: Case, text: str) -> Iterator[OwnList]:
    """Variables that the listfiles ask for before they fall back on a list of their own."""
    tested = re.findall(
        r'(?i:if)\s*\(\s*(?:NOT\s+)?(?:DEFINED\s+)?(?:"?\$\{)?(\w+)\}?"?\s*(?:STREQUAL\s+""\s*)?\)', text
    )
    for name in dict.fromkeys(tested):
        if name.startswith(("CMAKE_", "_")) or case.cache.value(name) or not re.search(_NAMED_SO, name):
            continue
        first_set = re.search(rf"(?i:set)\s*\(\s*{name}\s+([^)]*?)\s*(?:CACHE\b|\))", text)
        if first_set and not re.search(rf"(?i:if)\s*\([^)]*\b{name}\b", text[: first_set.start()]):
            continue  # It would hide a -D.
        default = first_set[1] if first_set else ""
        default = default.strip('"') if default.count('"') == 2 else ";".join(default.replace('"', "").split())
        if re.fullmatch(_LIST, default):
            yield OwnList((name,), default, _takes_one(name, text))
        elif _takes_one(name, text) and not first_set:
            yield OwnList((name,), "", single=True)


def _names(text: str) -> set[str]:
    return {code.name for code in codes_in(text)}


def _usual_setting_decides(case: Case, commands: Commands, at_fault: Collection[str], text: str) -> bool:
    setting = case.profile.architectures
    entry = setting.entries[0]
    given = setting.read(lambda name: case.cache.value(name) or case.env.get(name, ""), None)
    names = {code.name for code in given.codes}
    if case.cache.from_command_line(entry) and names:
        # It was tried: either it shows in the commands, or it does not count.
        return names >= set(at_fault) and bool(names & commands.names)
    if re.search(rf"NOT\s+(?:DEFINED\s+)?{entry}\b", text):
        return True
    if re.search(rf"(?i:set)\s*\(\s*{entry}\b|\sCUDA_ARCHITECTURES\s|gencode|-arch=", text):
        return False
    return given.automatic or not commands.names or names == commands.names


def deciding_setting(case: Case, commands: Commands, at_fault: Collection[str]) -> ArchitectureSetting | None:
    """The one that put `at_fault`, or else the whole list, into the commands. None where they are hard-coded."""
    text = "\n".join(sources(case).values())
    has_names = "Manual" in case.cache.properties.get("CUDA_ARCH_NAME-STRINGS", "") and "CUDA_ARCH_BIN" in text
    if has_names:
        return ArchName({}, lambda _: (), has_ptx="CUDA_ARCH_PTX" in text)
    for own in cached_lists(case, text, by_name=False):
        names = _names(own.sample)
        # A project may add to the list, or filter it; a number that matches by chance does neither.
        fits = names & commands.names if re.search(_NAMED_SO, own.entries[0]) else names == commands.names
        if fits and names >= set(at_fault):
            return own._replace(sample="") if commands.garbled else own
    unset = [own for own in unset_lists(case, text) if not own.sample or _names(own.sample) >= set(at_fault)]
    if _usual_setting_decides(case, commands, at_fault, text):
        return case.profile.architectures
    return next(iter(unset), None)


def list_follows_toolkit(case: Case) -> bool:
    """Projects that hard-code their architectures often add the newest only for a toolkit that has them."""
    compares = r"CUDA\w*_VERSION\w*\}?\"?\s+(?:VERSION_)?(?:LESS|GREATER)"
    return any(re.search(compares, text) for text in sources(case).values())


def where_hard_coded(case: Case, names: Collection[str]) -> Evidence | None:
    for name in names:
        number = rf"{name[:-1]}\.?{name[-1]}" if name.isdigit() else name
        line = rf"(?im)^.*(?:(?:sm|compute)_{number}|arch.*(?<![\w.]){number})(?![\d.])"
        for file, text in sources(case).items():
            if found := re.search(line, text):
                at = text.count("\n", 0, found.start()) + 1
                return Evidence(f"{file}:{at} names sm_{name}, and no option changes that", file, at)
    return None
