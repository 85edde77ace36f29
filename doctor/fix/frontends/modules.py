"""Environment modules, as clusters have them: what to load for a fix, and before installing anything."""

import os
from collections.abc import Iterable, Sequence

from doctor.facts.case import Case
from doctor.fix import shell
from doctor.model.report import Fix
from probes.model import Module
from probes.versions import version_key

_MOST_SUGGESTED = 3


def provider(modules: Sequence[Module], path: str) -> Module | None:
    """The module that a file or directory belongs to. A system prefix is on hand without its module."""
    if not os.path.isabs(path):
        return None
    spellings = (f"{path}/", f"{os.path.realpath(os.path.dirname(path))}/{os.path.basename(path)}/")
    owners = [
        module
        for module in modules
        if module.prefix
        and module.prefix not in ("/", "/usr", "/usr/local")
        and any(one.startswith((f"{module.prefix}/", f"{os.path.realpath(module.prefix)}/")) for one in spellings)
    ]
    return max(owners, key=lambda module: (len(module.prefix or ""), module.loaded), default=None)


def load_command(modules: Sequence[Module], wanted: Iterable[Module]) -> str:
    """Two versions of one module conflict, so a loaded one is switched."""
    loaded = {module.name.partition("/")[0]: module for module in modules if module.loaded}
    switches, loads = [], []
    for module in sorted(set(wanted), key=lambda one: (one.component != "gcc", one.component != "cuda", one.name)):
        old = loaded.get(module.name.partition("/")[0])
        if old and old.component == module.component:
            switches.append(shell.join(("module", "switch", old.name, module.name)))
        else:
            loads.append(module.name)
    return " && ".join([*switches, *([shell.join(("module", "load", *loads))] if loads else [])])


def unloaded_providers(modules: Sequence[Module], paths: Iterable[str]) -> list[Module]:
    providers = (provider(modules, path) for path in paths)
    return list(dict.fromkeys(module for module in providers if module and not module.loaded))


def with_module_note(case: Case, fix: Fix) -> Fix:
    needed = unloaded_providers(case.modules, (item for edit in fix.edits for item in (edit.value or "").split(";")))
    if not needed:
        return fix
    note = (
        f"This uses modules that are not loaded. Wherever you build or run it: `{load_command(case.modules, needed)}`"
    )
    return fix._replace(notes=(*fix.notes, note))


def module_to_try(case: Case, component: str) -> str:
    """The start of advice to install. A module whose files were found has been judged like any other install."""
    unseen = [one for one in case.modules if one.component == component and not one.loaded and not one.prefix]
    unseen.sort(key=lambda module: version_key(module.version), reverse=True)
    if not unseen:
        search = "spider" if "LMOD_CMD" in case.env else "avail"
        return f"find a module with `module {search} {component}`, load it and rerun cmake-doctor; or "
    others = ", ".join(module.name for module in unseen[1:_MOST_SUGGESTED])
    choice = f"`{load_command(case.modules, unseen[:1])}`" + (f" (or load {others})" if others else "")
    return f"run {choice} and rerun cmake-doctor; failing that, "
