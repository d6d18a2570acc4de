"""Waiting for a file of returns to change, and for a whole version of it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bayeselo.errors import BayeseloError
from bayeselo.wording import counted

POLL_SECONDS, PATIENCE_SECONDS = 0.25, 10.0
MIN_RETAINED_FRACTION = 0.5  # of the counties with votes in the last version that was used
RESTART_VERSION_COUNT = 3
CUT_SHORT = "looks half written. It will be used in {:g} s if it stays as it is."


class _Version(NamedTuple):
    modified: int
    size: int
    ends_a_line: bool


def _version(path: Path) -> _Version | None:
    try:
        with path.open("rb") as file:
            status = path.stat()
            file.seek(max(status.st_size - 1, 0))
            return _Version(status.st_mtime_ns, status.st_size, file.read(1) == b"\n")
    except OSError:
        return None


def changes(path: Path, tell: Callable[[str], object]) -> Iterator[None]:
    """Yields at the start, and then whenever the file has changed and come to rest.

    A file that has shrunk, or has lost the end of its last line, must rest for longer.
    """
    used, seen, rested = None, _version(path), 0.0
    if seen is None:
        tell(f"Waiting for {path}.")
    while True:
        time.sleep(POLL_SECONDS)
        previous, seen = seen, _version(path)
        rested = rested + POLL_SECONDS if seen == previous else 0
        if seen is None or seen == used or not rested:
            continue
        cut = used is not None and (seen.size < used.size or seen.ends_a_line < used.ends_a_line)
        if cut and rested < PATIENCE_SECONDS:
            if rested == POLL_SECONDS:
                tell(f"{path.name} {CUT_SHORT.format(PATIENCE_SECONDS)}")
            continue
        used = seen
        yield


@dataclass
class ShrinkGuard:
    """Refuses the versions of a file in which most of its counties have lost their votes."""

    file_name: str
    accepted_count: int = 0
    refused_counts: list[int] = field(default_factory=list)  # a rising sequence, since the last accepted version

    def check_restart(self, county_count: int) -> bool:
        """Accept a version with votes in `county_count` counties, or raise a BayeseloError.

        Return whether the count has restarted, as after a rehearsal. It has once RESTART_VERSION_COUNT shrunken
        versions have each had more counties than the one before.
        """
        has_shrunk = county_count < MIN_RETAINED_FRACTION * self.accepted_count
        if has_shrunk:
            self.refused_counts = [count for count in self.refused_counts if count < county_count]
            self.refused_counts.append(county_count)
            if len(self.refused_counts) < RESTART_VERSION_COUNT:
                before = counted(self.accepted_count, "county", "counties")
                raise BayeseloError(
                    f"{self.file_name} has shrunk from {before} with votes to {county_count:,}, so the last update "
                    "stands. To start the count again, restart the command."
                )
        self.accepted_count, self.refused_counts = county_count, []
        return has_shrunk
