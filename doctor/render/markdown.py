"""A report to paste into a bug tracker, with names and secrets masked."""

import re
from collections.abc import Mapping, Sequence

from doctor.render.lines import Line, plain
from doctor.render.masking import mask
from doctor.version import __version__


def markdown(lines: Sequence[Line], env: Mapping[str, str]) -> str:
    """One fenced block, so that nothing from a cache or a log can become markup, a link or a mention."""
    body = mask("\n".join(plain(line).rstrip() for line in lines).strip("\n"), env)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"### cmake-doctor {__version__}\n\n{fence}text\n{body}\n{fence}\n"
