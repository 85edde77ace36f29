"""The edits that bind a project's search to one install."""

import os

from doctor.facts.case import Case
from doctor.model.report import Edit
from doctor.plan.library_faults import wants_static
from doctor.plan.toolkit_edits import add_to_list
from doctor.projects.profile import LibrarySearch
from probes.model import Library


def library_edits(case: Case, search: LibrarySearch, library: Library) -> list[Edit]:
    """Files rather than hints: a hint loses to what is cached, and can pair a header with another install's library."""
    cache = case.cache
    edits = [Edit(search.include, library.include_dir)]
    if search.directory_hint:
        directory = os.path.dirname(library.library or "")
        # The hint is searched last, so it cannot displace a library that is found today.
        displaced = cache.found(search.library or "")
        edits += (
            add_to_list(case, "CMAKE_PREFIX_PATH", directory, first=True)
            if displaced
            else [Edit(search.directory_hint, directory)]
        )
    elif search.library:
        static = wants_static(case, search) and library.static_library
        edits.append(Edit(search.library, static or library.library))
    if search.static_copy in cache.entries and cache.is_on(search.static_copy) != wants_static(case, search):
        edits.append(Edit(search.static_copy))
    return [edit for edit in edits if cache.value(edit.name) != edit.value]
