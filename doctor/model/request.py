"""What the user asks of a diagnosis."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from doctor.model.report import Shell


class Request(NamedTuple):
    path: str = "."
    want: Sequence[str] = ()
    gpu: Sequence[str] = ()
    driver: str | None = None
    search: Sequence[str] = ()
    shell: Shell | None = None
    env: Mapping[str, str] = os.environ
    """The user's shell, in which they configure."""
