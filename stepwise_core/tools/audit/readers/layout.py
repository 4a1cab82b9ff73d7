"""The layout engine: it finds the rows of a table, and lines each row's cells up with the columns.

A reader says only what the columns are. A row that does not line up with them is left unread.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..figures import COUNTS, INTERCEPTS, POSSIBLE, Row
from ..intervals import Interval, unround
from .cells import (
    CELL,
    LONGEST_ROW,
    PUNCTUATION,
    Number,
    is_in_prose,
    is_one_cell,
    is_row_like,
    runs_of_numbers,
    split_cells,
)
from .text import HAS_DECIMAL, Span, Text

ANY_WIDTH = ("value",)  # the shape of a matrix, with any number of columns

REFERENCE = r"(?i)\bref(?:eren(?:ce|t))?\b|参[照考]"
_NOTHING = re.compile(r"(?i)\b(?:ref|not? |n/?[as]\b|base|dropped|omitted|empty)|参[照考]|对照")
_ACCOUNTANTS_MINUS = re.compile(r"\([0-9.]++\)|.[0-9.]++-(?![0-9.])")  # (0.675) or 0.675-
_FAR_ABOVE_ONE = re.compile(r"(?![.0-9]*+[eE]-)(?:1\.[1-9]|[2-9])")  # further than a slip takes 0.9 to 1.0
_COMMAND_OR_CAPTION = re.compile(r" *(?:[>.] |Signif|Call:|(?:Table|表) ?[0-9])")

Shape = tuple[str, ...]
Cells = list[tuple[str, Span]]


@dataclass(frozen=True)
class Layout:
    """The columns of a table. A key that ends in "?" takes a whole number or a decimal alike."""

    shapes: Sequence[Shape]  # the keys of a full row, then of any shorter one that is ordinary
    lead: Shape = ()  # counts that stand before the name of a row
    typed: bool = False  # by a person: with brackets and dashes, and with captions between the rows
    delimiter: str = ""
    columns: Sequence[Sequence[Shape]] = ()  # with a delimiter, the keys in each cell; one list for each way
    intercept_shapes: Sequence[Shape] = ()
    stubs: Collection[str] = ()  # if it can only go on with rows of these names


def columns(*shapes: str, lead: str = "") -> Layout:
    """The layout of a program's own table, as in `columns("df statistic p")`."""
    return Layout([tuple(shape.split()) for shape in shapes], tuple(lead.split()))


@dataclass
class Line:
    """A row as found: its label, where its figures are, and the lines of words since the row before."""

    label: str
    cells: Cells
    span: Span
    captions: list[str] = field(default_factory=list)
    width: int = 0  # how many cells it has, if they are not one for each heading

    def row(self, text: Text, meaning: Callable[[str], Interval] = unround) -> Row:
        figures = {key: text.figure(key, span, meaning) for key, span in self.cells}
        return Row(self.label, {key: figure for key, figure in figures.items() if figure})


def read_rows(text: Text, span: Span, layout: Layout) -> list[Row]:
    """The rows of the table that opens the span, under its title and headings."""
    return [line.row(text) for line in find_rows(text, span, layout)]


def numbered(rows: list[Row]) -> list[Row]:
    """Rows whose first column, "step", is only their number, which becomes their name."""
    return [Row(row.cells.pop("step").digits, row.cells) for row in rows]


def merge_panels(left: list[Row], right: list[Row]) -> bool:
    """A table too wide for its page goes on below. If these are its other columns, add them to its rows."""
    if not right or len(right) > len(left):
        return False
    pairs = list(zip(left[-len(right) :] if left[0].is_intercept else left, right, strict=False))
    for row, more in pairs:
        shared = row.cells.keys() & more.cells.keys() - {"number_in"}
        if shared or row.name not in (more.name, more.name.partition(" ")[0]):
            return False
    for row, more in pairs:
        row.cells |= {key: x for key, x in more.cells.items() if key != "step" and key not in row.cells}
    return True


def find_rows(
    text: Text, span: Span, layout: Layout, is_heading: Callable[[str], bool] = lambda line: False
) -> list[Line]:
    """The same, not yet turned into figures. `is_heading` knows the headings of other tables."""
    rows: list[Line] = []
    captions: list[str] = []
    heading = None  # the last line above the rows; None while they have not begun
    double_spaced, end = False, span[0]
    for start, stop in _lines(text, span, layout):
        line, number = text[start, stop], text.line(stop - 1)
        after_blank, end = bool(re.search(r"\n *+\n", text[end, start])), stop
        words = " ".join(line.split())
        is_sentence = number in text.lines_of_prose
        found = None if is_sentence or len(line) > LONGEST_ROW else _line_up(text, (start, stop), layout)
        if layout.typed and not found and number in text.lines_of_titles:
            break
        if found or not is_sentence and is_row_like(text, (start, stop)) and not is_heading(line):
            if heading is None:
                heading, captions = "".join(captions[-1:]), captions[-1:] * layout.typed
            elif _has_ended(captions, layout, is_heading):
                break
            if found and any(cell[1] in text.taken for _, cell in found.cells):
                break  # another reader's table
            if not rows and layout.stubs and not (found and found.label.endswith(tuple(layout.stubs))):
                break
            if found:
                found.captions = captions
                found.label = found.label or _tidy("".join(captions[-1:]))
                rows.append(found)
                text.lines_read.update(range(text.line(start), number + 1))
            captions, double_spaced = [], after_blank
        elif heading is None and not layout.typed:
            captions.append(words)
            if len(captions) > 40:
                break
        elif heading and words == heading and not layout.typed:
            captions = []  # a new page repeats the headings
        else:
            new_paragraph = bool(rows) and after_blank and not double_spaced and line[0] not in " \t|"
            captions.append(line)
            if len(captions) > 8 or layout.typed and (new_paragraph or is_sentence or is_heading(line)):
                break
    return rows


def _has_ended(captions: list[str], layout: Layout, is_heading: Callable[[str], bool]) -> bool:
    """Whether these lines, between two rows of numbers, show that the second is in another table."""
    return len(captions) > (4 if layout.typed else 1) or any(
        is_heading(line) or _has_many_headings(line, layout) or _COMMAND_OR_CAPTION.match(line)
        for line in captions
    )


def _has_many_headings(line: str, layout: Layout) -> bool:
    """Or, if its cells line up with the columns, any words where the figures should be."""
    cells, least = re.split(r"\t|\||  ", line), 3
    for keys in layout.columns if layout.delimiter == "\t" else ():
        if len(keys) == len(parts := line.split("\t")):
            cells, least = [cell for cell, shape in zip(parts, keys, strict=True) if shape], 2
    return (
        sum(bool(re.search(r"[^\W\d]", x)) and not _NOTHING.search(x) for x in {*map(str.strip, cells)})
        >= least
    )


def _lines(text: Text, span: Span, layout: Layout) -> Iterator[Span]:
    """The lines that hold something. Where cells were pasted one a line, a row is put together again."""
    waiting: list[Span] = []  # lines that may yet turn out to be part of such a row
    stack: list[Span] = []  # the last of them, each one cell of numbers
    started = False

    def take(shapes: Sequence[Shape]) -> Iterator[Span]:
        nonlocal started
        if len(stack) < 2:
            return
        first = stack[-min(len(stack), 20)]
        numbers = [x for run in runs_of_numbers(text, (first[0], stack[-1][1])) for x in run]
        for shape in shapes:
            last = numbers[-len(shape) :]
            if len(shape) > 1 and _fits(last, shape, layout) and all(map(_is_possible, last, shape)):
                figures = sum(line[1] > numbers[-len(shape)].span[0] for line in stack)
                most = len(layout.lead) + len(stack) + 3 * started + ("step" not in shape)
                label = min(len(waiting), max(most, figures))
                yield from waiting[:-label]
                yield waiting[-label][0], waiting[-1][1]
                waiting.clear()
                stack.clear()
                started = True
                return

    for match in re.compile(r"[^\n]++").finditer(text.text, *span):
        line = match[0].strip()
        if line != "." and not any(map(str.isalnum, line)):
            continue
        if is_one_cell(line):
            waiting.append(match.span())
            stack.append(match.span())
            yield from take(layout.shapes[:1])
        else:
            yield from take([*layout.shapes[1:], *layout.intercept_shapes])
            stack.clear()
            waiting.append(match.span())
        if len(waiting) > 30:
            yield waiting.pop(0)
            del stack[:-30]
    yield from take([*layout.shapes[1:], *layout.intercept_shapes])
    yield from waiting


def _line_up(text: Text, span: Span, layout: Layout) -> Line | None:
    """By its cells if it has as many as the headings; else by the order of its numbers; else from one end."""
    cells = split_cells(text.text, layout.delimiter, span) if layout.columns else []
    for keys in layout.columns:
        if len(cells) == len(keys) and (line := _by_cells(text, span, cells, keys)):
            return line
    line = _reference_row(text, span, cells) or _by_inference(text, span, layout, cells)
    return line and replace(line, width=len(cells) * (layout.delimiter != "  "))


def _reference_row(text: Text, span: Span, cells: list[Span]) -> Line | None:
    """A cell says that it is the reference level, and no figure but 1 follows: there is nothing to check."""
    if len(cells) < 2 or not (word := re.compile(REFERENCE).search(text.text, cells[0][1], span[1])):
        return None
    ones = all(re.fullmatch(r"1\.0++", x) for x in HAS_DECIMAL.findall(text.text, word.end(), span[1]))
    before = HAS_DECIMAL.findall(text.text, cells[0][1], word.start())  # three could be another model's
    return Line(_tidy(text[cells[0]]), [], span) if ones and len(before) < 3 else None


def _by_inference(text: Text, span: Span, layout: Layout, cells: list[Span]) -> Line | None:
    line = _by_order(text, span, layout) if layout.delimiter != "," else None
    if line and (layout.delimiter != "\t" or _is_believable(text, line)):
        return line
    if layout.delimiter == "  " or len(cells) < 2:
        return None
    # A stub cell is missing from the headings or the row, or the row's last cells were empty.
    readings = [
        _by_cells(text, span, *aligned)
        for keys in layout.columns
        if len(keys) != len(cells)
        for aligned in _from_each_end(cells, keys)
    ]
    distinct = {tuple(line.cells): line for line in readings if line and not _ends_in_a_figure(line.label)}
    return next((x for x in distinct.values() if len(distinct) == 1 and _is_believable(text, x)), None)


def _is_believable(text: Text, line: Line) -> bool:
    """A row with too few cells may lack some in the middle, where a merged cell reaches down from above."""
    keys = [key for key, (start, end) in line.cells if start < end]
    return keys.count("lower") == keys.count("upper") and not any(
        text[end, end + 1] == "%" or (key == "p" and _FAR_ABOVE_ONE.match(text[start, end]))
        for key, (start, end) in line.cells
    )


def _ends_in_a_figure(label: str) -> bool:
    """Then it may have swallowed a column whose heading is missing."""
    text = Text(label)
    runs = runs_of_numbers(text, text.all)
    return bool(runs) and runs[-1][-1].span[1] == text.all[1] and _is_a_figure(text, runs[-1][-1])


def _from_each_end(cells: list[Span], keys: Sequence[Shape]) -> Iterator[tuple[list[Span], Sequence[Shape]]]:
    spare = len(cells) - len(keys)
    if spare > 0:
        yield cells, [()] * spare + list(keys)
    else:
        yield cells, keys[: len(cells)]
        if not any(keys[: 1 - spare]):
            yield cells, keys[-spare:]


def _by_cells(text: Text, span: Span, cells: list[Span], keys: Sequence[Shape]) -> Line | None:
    first = next((position for position, shape in enumerate(keys) if shape), 0)
    if first == 0:
        return None
    found: Cells = []
    for shape, cell in zip(keys, cells, strict=True):
        numbers = [number for run in runs_of_numbers(text, cell) for number in run] if shape else []
        if _NOTHING.search(text[cell]) or len(shape) > 2 and _is_reference(numbers):
            numbers = []
        elif numbers:
            short = len(numbers) < len(shape) and numbers[-1].joined  # it lacks only what follows the limits
            filled = shape[: len(numbers)] if short else shape
            only_numbers = PUNCTUATION.fullmatch(CELL.sub("", text[cell]))
            if not (only_numbers and _fits(numbers, filled, Layout((), typed=True))):
                return None
        spans = [number.span for number in numbers] + [(cell[1], cell[1])] * len(shape)
        found += zip(shape, spans, strict=False)
    if not HAS_DECIMAL.search(text[span]) or not _signs_are_plain(text, found):
        return None
    labels = [text[cell] for cell in cells[:first] if text[cell].strip()]
    if labels and HAS_DECIMAL.fullmatch(labels[0].strip()):
        return None  # the row has lost its name, and its first figure stands in the name's place
    labels[1:] = [label for label in labels[1:] if not re.match(r"\s*+[0-9.]++ ?[(%/±]", label)]  # "n (%)"
    return Line(_tidy(" ".join(labels)), found, span)


def _by_order(text: Text, span: Span, layout: Layout) -> Line | None:
    """The figures are the end of the longest run of numbers, and what stands before them is the label."""
    runs = runs_of_numbers(text, span)
    if not runs or not layout.shapes:
        return None
    run = max(reversed(runs), key=len)
    if is_in_prose(text, run, span) or HAS_DECIMAL.search(text[run[-1].span[1], span[1]]) and layout.typed:
        return None
    if any(sum(_is_a_figure(text, x) for x in other) > 2 for other in runs if other is not run):
        return None  # two rows have run together
    if layout.shapes[0] == ANY_WIDTH:
        return _matrix_row(text, span, run)
    if layout.typed and run[-1].digits == "." and "df" not in layout.shapes[0]:
        run = run[:-1]  # R's mark for p < 0.1
    is_intercept = run and any(name in text[span[0], run[0].span[0]].lower() for name in INTERCEPTS)
    for shape in [*layout.shapes, *(layout.intercept_shapes if is_intercept else ())]:
        numbers = run[-len(shape) :]
        if not _fits(numbers, shape, layout) or _is_left_over(text, span, run, shape, layout):
            continue
        cells = [(key.rstrip("?"), number.span) for key, number in zip(shape, numbers, strict=True)]
        label = (span[0], numbers[0].span[0])
        for key in layout.lead:
            if not (count := re.compile(r"[\s|]*+([0-9]{1,6})(?![^\s|])").match(text.text, *label)):
                return None
            cells.append((key, count.span(1)))
            label = (count.end(), label[1])
        if not _signs_are_plain(text, cells):
            return None
        text.taken.update(match.end() for match in HAS_DECIMAL.finditer(text.text, *label))
        return Line(_tidy(text[label]), cells, span)
    figures = [number for number in run if number.is_decimal or number.digits == "1"]
    if layout.typed and _is_reference(figures) and is_row_like(text, span):
        return Line(_tidy(text[span[0], run[0].span[0]]), [], span)
    return None


def _matrix_row(text: Text, span: Span, run: list[Number]) -> Line | None:
    first = next((number for number in run if number.is_decimal), None)
    if first is None and len(run) > 2 and all(number.digits == "0" for number in run[1:]):
        first = run[1]  # where an iteration starts
    if first is None:
        return None
    cells = [(f"value {k}", number.span) for k, number in enumerate(run[run.index(first) :], start=1)]
    return Line(_tidy(text[span[0], first.span[0]]), cells, span)


def _fits(numbers: Sequence[Number], shape: Shape, layout: Layout) -> bool:
    """Counts are whole, a program's other figures are not, and only limits are joined to each other."""
    if len(numbers) != len(shape):
        return False
    for position, (key, number) in enumerate(zip(shape, numbers, strict=True)):
        if position and number.joined and not (layout.typed and key in ("upper", "p")):
            return False
        if key in COUNTS and number.is_decimal or key == "step" and not number.digits.isdigit():
            return False
        if key == "p" and re.match(r"[1-9][0-9]", number.digits):
            return False  # no slip of one digit makes a p of 10 or more
        plain = number.is_whole and number.digits != "0" and len(number.digits) < 4
        if plain and key not in COUNTS and not key.endswith("?") and not layout.typed:
            return False
    return layout.typed or any(number.is_decimal for number in numbers) or set(shape) <= COUNTS


def _is_possible(number: Number, key: str) -> bool:
    """Where cells come one a line, a p of 286 shows that they are not yet under the right headings."""
    low, high = POSSIBLE.get(key, (-math.inf, math.inf))
    size = number.digits.lstrip("<>= ")
    return not size.replace(".", "", 1).isdigit() or low <= float(size) <= high


def _is_left_over(text: Text, span: Span, run: list[Number], shape: Shape, layout: Layout) -> bool:
    """Whether the numbers could as well be a row of other columns than these."""
    numbers, spare = run[-len(shape) :], run[: -len(shape)]
    start = numbers[0].span[0]
    if re.search(r"(?:\bvs\.? ?|(?<![pP])=|[<>])$", text[span[0], start]):
        return True  # the first of them ends the label
    if "\n" in text[span] and any(number.is_decimal for number in spare):
        return True  # cells pasted one a line, some of them from an earlier row
    anchored = any(number.joined for number in numbers[1:])
    if re.match(r"[^()\[\]]*+[)\]]", text[start, numbers[-1].span[0]]):
        return True  # it starts inside a bracket
    if layout.delimiter in ("\t", "|") and text[span].count(layout.delimiter) > 1:
        # The cells may lie under the wrong headings, but each must be whole and none between them empty.
        gaps = [text[a.span[1], b.span[0]] for a, b in pairwise(numbers) if not b.joined]
        opens_a_cell = text[span[0], start].rstrip(" ").endswith(layout.delimiter)
        if not opens_a_cell or any(gap.count(layout.delimiter) > 1 or not gap.strip(" ") for gap in gaps):
            return True
    if layout.typed:
        whole = {key for key, number in zip(shape, numbers, strict=True) if number.is_whole} - COUNTS
        is_full = shape == layout.shapes[0]
        set_apart = re.search(r"(?:\t|  |\|) *+$", text[span[0], start])
        if not any(number.is_decimal for number in numbers):
            return True
        if shape[0] in whole and not (anchored or set_apart and is_full):
            return True  # it may be a count
        if "upper" in shape and "df" not in shape and not anchored and (len(spare) > 2 or not is_full):
            return True  # a short row, or one with other columns to its left, is placed by its limits
        if len({number.joined for key, number in zip(shape, numbers, strict=True) if key == "upper"}) > 1:
            return True  # a row writes all its limits in one way
        for key, (before, number) in zip(shape[1:], pairwise(numbers), strict=True):
            if key == "upper" and re.search(r"[()\[\]]", text[before.span[1], number.span[0]]):
                return True  # no bracket stands between two limits: this is "n (%)" and another column
    elif sum(_is_a_figure(text, number) for number in spare) > 1:
        return True  # another table stands beside this one
    if shape[0] in COUNTS:
        return False
    if anchored:  # so columns of counts may stand to the left, but not those of another model
        return shape != layout.shapes[0] and sum(number.is_decimal for number in spare) > 2
    return bool(spare) and _is_a_figure(text, spare[-1])


def _is_a_figure(text: Text, number: Number) -> bool:
    """As against the end of a label, such as "rank 2", "dose > 2.5", "1 vs 2.5" or "x[T.1.5]"."""
    start, end = number.span
    in_label = re.search(r"(?:[-=<>~]|\bvs) ?$", text[max(start - 4, 0), start]) or text[end, end + 1] in (
        ")",
        "]",
    )
    return number.is_decimal and not in_label and not re.match(r"[<>]=? ", number.digits)


def _is_reference(numbers: Sequence[Number]) -> bool:
    """The level that others are compared with has an odds ratio of 1, and perhaps its factor's p."""
    ones = [bool(re.fullmatch(r"1(?:\.0*+)?", number.digits)) for number in numbers]
    return any(ones[:1]) and ones.count(False) <= 1 and not any(number.joined for number in numbers)


def _signs_are_plain(text: Text, cells: Cells) -> bool:
    signed = (span for key, span in cells if key in ("estimate", "z") and span[0] < span[1])
    return not any(_ACCOUNTANTS_MINUS.match(text[max(start - 1, 0), end + 2]) for start, end in signed)


def _tidy(label: str) -> str:
    words = label.replace("|", " ").rstrip(' \t\n,;"(').lstrip(' \t\n,;"').split()
    return re.sub(r"(?: -){1,20}$", "", " ".join(words))  # the dashes of empty cells
