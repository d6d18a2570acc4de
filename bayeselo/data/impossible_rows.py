"""Setting aside a file's few impossible polls, so that one mistyped cell does not stop a daily job."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from bayeselo.data.sheets import RowError, Sheet
from bayeselo.errors import BayeseloError
from bayeselo.wording import MAX_LISTED, counted, list_first_few

MAX_FRACTION = 0.02  # of a file's polls


@dataclass
class ImpossibleRows:
    """The polls of one file that have been set aside.

    Attributes:
        file_name: As messages give it.
        number_polls: Returns a number for each row, which is equal for the rows of one poll.
        problems: By poll number, what is wrong with each poll that is set aside.
        row_count: How many rows those polls have.
    """

    file_name: str
    number_polls: Callable[[], pd.Series]
    problems: dict[int, str] = field(default_factory=dict)
    row_count: int = 0

    def read_without[T](self, sheet: Sheet, read: Callable[[Sheet], T]) -> T:
        """Return `read(sheet)`, calling it again without the polls of each RowError that it raises.

        Raises:
            BayeseloError: Once MAX_FRACTION of the file's polls are impossible.
        """
        first_error = None
        while True:
            try:
                return read(sheet)
            except RowError as error:
                first_error = first_error or error
                poll_numbers = self.number_polls()
                for row, problem in error.problems.items():
                    self.problems.setdefault(poll_numbers[row], problem)
                self._require_few(first_error, poll_numbers.nunique())
                is_set_aside = poll_numbers.isin(list(self.problems))
                self.row_count = int(is_set_aside.sum())
                sheet = sheet.only(~is_set_aside[sheet.cells.index])
                if sheet.cells.empty:
                    raise first_error from None

    def _require_few(self, first_error: RowError, poll_count: int) -> None:
        if len(self.problems) < MAX_FRACTION * poll_count:
            return
        if len(self.problems) == 1:
            raise first_error from None
        raise BayeseloError(
            f"{first_error} At least {len(self.problems):,} of its {poll_count:,} polls are impossible, and only "
            f"under {MAX_FRACTION:.0%} can be set aside."
        ) from None

    def get_cautions(self) -> list[str]:
        """Return a sentence that names the first few, if any were set aside."""
        if not self.problems:
            return []
        polls = counted(len(self.problems), "impossible poll was", "impossible polls were")
        return [f"In {self.file_name}, {polls} set aside: {list_first_few(list(self.problems.values()))}"]

    def get_notes(self) -> list[str]:
        """Return a note for each that the caution has no room for."""
        return [f"Set aside in {self.file_name}: {problem}" for problem in list(self.problems.values())[MAX_LISTED:]]
