"""Submodules that the configure fetches by itself, and a tree in which that cannot work."""

import os
import re
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.fix import shell
from doctor.model import ids
from doctor.model.report import Edit, Evidence
from doctor.plan.planning import Plan
from doctor.projects.profile import Submodules
from doctor.reading import read_optional
from doctor.rules.problem import Need, Problem
from probes.files import names


def _empty_submodules(case: Case) -> list[str]:
    paths = re.findall(r"^\s*path\s*=\s*(\S+)", case.build.source_text(".gitmodules"), re.MULTILINE)
    return [path for path in paths if not set(names(os.path.join(case.build.source_dir, path))) - {".git"}]


def _why_git_fails(case: Case) -> str | None:
    """From the files, as a diagnosis runs nothing."""
    directory = source = case.build.source_dir
    while not os.path.lexists(marker := os.path.join(directory, ".git")):
        if directory == os.path.dirname(directory):
            return f"{source} has no .git"
        directory = os.path.dirname(directory)
    repository = os.path.join(directory, read_optional(marker).removeprefix("gitdir:").strip() or ".git")
    if not os.path.isfile(os.path.join(repository, "HEAD")):
        return f"{marker} leads to no repository"
    home = case.env.get("HOME", "")
    settings = "".join(map(read_optional, ("/etc/gitconfig", f"{home}/.gitconfig", f"{home}/.config/git/config")))
    owners = (os.geteuid(), int(re.sub(r"\D", "", case.env.get("SUDO_UID", "")) or 0)) if hasattr(os, "geteuid") else ()
    is_foreign = (
        owners and os.stat(directory).st_uid not in owners[: 1 if owners[0] else 2] and "[safe]" not in settings
    )
    return f"git refuses {directory}, which belongs to another user" if is_foreign else None


def _missing(case: Case, use: Submodules, empty: list[str], git_fails: str | None) -> Iterator[Problem]:
    more = f" and {len(empty) - 3} more" if empty[3:] else ""
    title = f"submodules are empty: {', '.join(empty[:3])}{more}"
    was_reached = case.cache.declares(use.reached)
    problem = Problem(ids.SUBMODULES_EMPTY, title, stops_configure=was_reached)
    fetch = shell.join(("git", "-C", case.build.source_dir, "submodule", "update", "--init", "--recursive"))
    if git_fails:
        because = Evidence(f"{git_fails}, so they cannot be fetched")
        help_text = "get the sources with `git clone --recursive`; an archive of them has no submodules"
        yield problem._replace(because=(because,), help=help_text, blocked=True)
    elif case.cache.is_on(use.skip_switch):
        because = case.cache.cite(use.skip_switch, f"{use.skip_switch} is ON, so the configure does not fetch them")
        yield problem._replace(because=(because,), needs=(Need("its submodules", {}, command=fetch),))
    elif was_reached:
        because = Evidence(f"{case.profile.name} fetches them while it configures, and that failed")
        help_text = f"run `{fetch}` where the network allows it, then rerun cmake-doctor"
        yield problem._replace(because=(because,), help=help_text, blocked=True)


def submodules(case: Case, plan: Plan) -> Iterator[Problem]:
    use = case.profile.submodules
    if use is None or case.outcome not in ("failed", "never-run"):
        return
    empty, git_fails = _empty_submodules(case), _why_git_fails(case)
    if any(os.path.basename(path).startswith(use.always_needed) for path in empty):
        yield from _missing(case, use, empty, git_fails)
    elif git_fails and not case.cache.is_on(use.skip_switch):
        yield Problem(
            ids.SUBMODULE_UPDATE_FAILS,
            f"{case.profile.name} runs `git submodule update` while it configures, which fails in this tree",
            (Evidence(git_fails),),
            notes=(f"the submodules are there, so the command skips that step; {use.cost_of_skipping}",),
            edits=(Edit(use.skip_switch, "ON"),),
            stops_configure=case.cache.declares(use.reached),
        )
