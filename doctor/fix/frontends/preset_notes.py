"""What a preset adds to a diagnosis: the line that sets a flag, and whether it undoes the fix."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from doctor.cmake.cache import same_value
from doctor.cmake.presets.resolve import Preset
from doctor.facts.case import Case
from doctor.fix import shell
from doctor.model.report import Edit, Evidence, Finding, Fix


def cite_setting(case: Case, preset: Preset, name: str) -> Evidence:
    setting = preset.variables[name]
    file, line = os.path.relpath(setting.written_by.file.path, case.build.source_dir), setting.line
    writer = setting.written_by.fields["name"]
    inherited = f', from which "{preset.name}" inherits' if writer != preset.name else ""
    return Evidence(f'{file}:{line} sets {name} to {setting.value} in the preset "{writer}"{inherited}', file, line)


def _undone(preset: Preset, edits: Iterable[Edit]) -> list[str]:
    """The variables that the preset puts back."""
    return [
        name
        for edit in edits
        for name, setting in preset.variables.items()
        if not edit.in_environment
        and fnmatchcase(name, edit.name)
        and (edit.value is None or not same_value(edit.value, setting.value))
    ]


def with_preset_lines(case: Case, preset: Preset, finding: Finding) -> Finding:
    """Cites the preset wherever a finding speaks of a variable that it sets."""
    words = set(re.findall(r"\w+", " ".join((finding.title, *(one.text for one in finding.because)))))
    words |= {re.split("[=:]", argument[2:])[0] for argument in finding.overrides}
    cited = (cite_setting(case, preset, name) for name in preset.variables if name in words)
    return finding._replace(because=tuple(dict.fromkeys((*finding.because, *cited))))


def with_preset_note(case: Case, preset: Preset, fix: Fix) -> Fix:
    """The command gets the preset's environment, since it was planned with that."""
    again = f"`cmake --preset {shell.quote(preset.name)}`"
    if undone := list(dict.fromkeys(_undone(preset, fix.edits))):
        note = f"The next {again} undoes this, because that preset sets {', '.join(undone)}."
    else:
        note = f"{again} leaves this in the cache, but a new build directory will not have it."
    note += " `cmake-doctor fix --preset`, with the same options, prints a CMakeUserPresets.json that keeps it."
    env = {name: value for name, value in preset.env.items() if case.request.env.get(name) != value}
    return fix._replace(env=env | dict(fix.env), notes=(*fix.notes, note))
