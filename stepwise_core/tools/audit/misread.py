"""A slip spoils one row. When most rows of a table fail or cannot be read, the paste was probably misread."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .figures import TYPED, Figure, Relation, Row, Run
from .suspects import in_all

COEFFICIENTS = ("coefficients", "side by side")
NEAR = 2  # lines, within which an unread row is of the same table


def misread_tables(run: Run, relations: Sequence[Relation], unread: Sequence[int]) -> Iterator[list[Figure]]:
    """The figures not to be trusted in each such table. Lines wrapped, cropped or lost have this effect.

    Typed tables that keep failing are judged as they are read, and named figures need no reading.
    """
    failing: dict[Figure, list[Relation]] = defaultdict(list)
    for relation in filter(Relation.accuses, () if run.program in ("sentence", "figures") else relations):
        failing[relation.target].append(relation)
    tables: dict[tuple[object, str], list[Row]] = defaultdict(list)
    for fit, name, row in run.rows() if failing else ():
        tables[fit, name] += [row] * bool(row.cells)
    for (_, name), rows in tables.items():
        failures = {row: [x for figure in row.cells.values() for x in failing[figure]] for row in rows}
        failed = [row for row in rows if failures[row]]
        every = [relation for row in failed for relation in failures[row]]
        is_most = run.program not in TYPED and len(failed) > max(1, 2 * len(rows) / 3)
        if is_most and len(every) > 2 and not in_all(every):  # one wrong n can make every row fail
            yield [figure for row in rows for figure in row.cells.values()]
        elif (
            failed and name in COEFFICIENTS and _unread_among(rows, unread) > max(2, len(rows) - len(failed))
        ):
            yield [figure for row in failed for figure in row.cells.values()]


def _unread_among(rows: Sequence[Row], unread: Sequence[int]) -> int:
    """How many of the unread lines, which are in order, lie between the rows or go on from them."""
    lines = [figure.line or 0 for row in rows for figure in row.cells.values()]
    top, bottom = min(lines), max(lines)
    first, last = bisect_left(unread, top), bisect_right(unread, bottom)
    while first and top - unread[first - 1] <= NEAR:
        first, top = first - 1, unread[first - 1]
    while last < len(unread) and unread[last] - bottom <= NEAR:
        last, bottom = last + 1, unread[last]
    return last - first
