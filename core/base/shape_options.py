"""How a table is shaped once it has been read."""

from typing import Annotated

from pydantic import Field, PositiveInt, StringConstraints

from .options import Options
from .reading_options import Reading

MOST_JOINS = 5
LONGEST_COLUMN_NAME = 200


class Join(Options):
    """Adds the columns of a second file to the rows that have the same key. A key that is None is guessed."""

    file: str  # its name; for the command line and Python, its path
    digest: str = ""  # by which a server finds it among the user's own uploads
    on: str | None = None  # the key in the first table, by the name that it has before any renaming
    key: str | None = None  # the key in this file
    reading: Reading = Reading()


class Divide(Options):
    by: str
    per: float = Field(1, gt=0)
    columns: tuple[str, ...] | None = None  # None for every measurement but those to `skip`
    skip: tuple[str, ...] | None = None  # None for those whose names say that they are rates already
    anyway: bool = False  # also those that do not grow with the divisor, without asking

    def named_columns(self) -> list[str]:
        return [self.by, *(self.columns or ()), *(self.skip or ())]


class LowCounts(Options):
    """A column stays if it reaches `count` in at least so many `rows`."""

    count: float = Field(10, gt=0)
    rows: PositiveInt = 1


class Shape(Options):
    """In the order in which they apply. Everything after `rename` knows a column by its new name."""

    join: tuple[Join, ...] = Field((), max_length=MOST_JOINS)
    rename: dict[str, Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_COLUMN_NAME)]] = Field(
        default_factory=dict
    )
    divide: Divide | None = None
    low_counts: LowCounts | None = None
    most_variable: int | None = Field(None, ge=2)
