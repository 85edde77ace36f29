"""An archive that the configure downloads into the source tree. A download that fails leaves an empty file."""

import os
from collections.abc import Iterator

from doctor.facts.case import Case
from doctor.model import ids
from doctor.model.report import Evidence
from doctor.plan.planning import Plan
from doctor.rules.problem import Problem


def failed_download(case: Case, plan: Plan) -> Iterator[Problem]:
    pattern = case.profile.downloads
    if not pattern or case.outcome != "failed" or not case.build.has_source:
        return
    import glob

    addresses = {entry.value.rpartition("/")[2]: entry for entry in case.cache if entry.name.endswith("_URL")}
    for file in sorted(glob.glob(pattern, root_dir=case.build.source_dir)):
        path, entry = os.path.join(case.build.source_dir, file), addresses.get(os.path.basename(file))
        if entry and os.path.isfile(path) and not os.path.getsize(path):
            yield Problem(
                ids.DOWNLOAD_FAILED,
                f"{case.profile.name} could not download {os.path.basename(file)} while it configured",
                (Evidence(f"{path} is empty"), case.cache.cite(entry.name)),
                help="save that archive under that name, or delete the empty file once the network allows the download",
                blocked=True,
                stops_configure=True,
            )
