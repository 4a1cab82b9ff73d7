"""Tables that are known by their column headings alone, whatever printed them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from ..figures import Row
from ..intervals import Interval, unround
from .headings import (
    EFFECTS,
    LIMITS,
    confidence_level,
    has_headings,
    is_heading,
    kinds_in,
    models_of,
    read_heading,
)
from .layout import Layout, Line, find_rows
from .text import HAS_DECIMAL, Span, Text

STEP = r"(?:Step|步骤|步驟) ?([0-9]{1,4})(?: ?\(?[a-z](?:,[a-z])?\)?(?![\w(]))?"
_NOT_WALD = "Exact (?:Param|Odds|logistic)|精确|Test for Constraints|Contrast Estimation"


@dataclass
class Entry:
    """What one row says of one of the models side by side."""

    name: str
    step: int | None
    model: int
    spans: dict[str, Span]
    width: int = 0


@dataclass
class Table:
    heading: str
    span: Span
    above: Span  # where its title would be
    level: float
    entries: list[Entry] = field(default_factory=list)

    def is_taken(self, text: Text) -> bool:
        return any(end in text.taken for entry in self.entries for _, end in entry.spans.values())

    @property
    def kinds(self) -> set[str]:
        return {kind for entry in self.entries for kind in entry.spans}

    def rows(
        self, text: Text, renamed: Mapping[str, str] = {}, meaning: Callable[[str], Interval] = unround
    ) -> list[Row]:
        """Read the rows, with some columns under other names."""
        excuse = "the table is not of Wald tests against zero" * bool(text.search(_NOT_WALD, self.above))
        rows, has_both = [], self.kinds >= EFFECTS
        for entry in self.entries:
            names = renamed
            if has_both and len(effects := EFFECTS & entry.spans.keys()) == 1:  # the limits are that one's
                names = {**renamed, **{key: "estimate_" * ("estimate" in effects) + key for key in LIMITS}}
            cells = [(names.get(key, key), span) for key, span in entry.spans.items()]
            row = Line(entry.name, cells, self.span).row(text, meaning)
            row.level, row.excuse, row.step, row.width = self.level, excuse, entry.step, entry.width
            rows.append(row)
        return rows


def find_tables(text: Text) -> list[Table]:
    """Every such table whose figures no other reader has taken."""
    tables: list[Table] = []
    before = 0
    for heading, (start, end) in _possible_headings(text):
        previous = tables[-1].span[1] if tables else 0
        above, before = text[max(before, start - 300), start], start
        if start < previous or tables and _add_panel(text, tables[-1], heading, (start, end)):
            continue
        if (layout := read_heading(heading)) and (lines := _rows(text, end, layout)):
            span, title = (start, lines[-1].span[1]), (max(start - 500, previous), start)
            table = Table(heading, span, title, confidence_level(heading, above), list(_entries(text, lines)))
            if table.entries:
                tables.append(table)
                text.pass_over((start, end))  # 97.5 %
    return tables


def _rows(text: Text, start: int, layout: Layout) -> list[Line]:
    def opens_a_table(line: str) -> bool:  # "Lower  Upper" under "95% CI" does not, nor a level called "B"
        kinds = {*kinds_in(line[:600])} - LIMITS - {"limits"}
        if kinds and len(line.strip()) > 3 and is_heading(line):
            return kinds != {"odds_ratio"}
        return has_headings(line) and bool(len(kinds) > 2 or read_heading(line))

    return find_rows(text, (start, text.all[1]), layout, opens_a_table)


def _possible_headings(text: Text) -> Iterator[tuple[str, Span]]:
    """The lines of words. Headings pasted one a line are joined, as are those that wrap in their cells."""
    heading, span, stacked = "", (0, 0), False
    for match in re.finditer(r"(?m)^[^\w\n]*+\w[^\n]*+", text.text):
        line = match[0]
        upper, lower = heading.split("\t"), line.split("\t")
        # A line of several headings is no cell: what stands under it may have wrapped from any of them.
        is_one = len(lower) == 1 and len(line) <= 32 and len(kinds_in(line)) <= 2
        follows, stacked = stacked, is_one and is_heading(line)
        if stacked and follows and len(heading) < 300:
            heading, span = f"{heading}  {line.strip()}", (span[0], match.end())
        elif (
            len(upper) == len(lower) > 2
            and re.match(r"\W*+9\d ?%", line)
            and "limits" not in kinds_in(heading)
        ):
            heading = "\t".join(f"{a} {b}" for a, b in zip(upper, lower, strict=True))
            span = (span[0], match.end())
        else:
            yield heading, span
            heading, span = line if len(line) <= 600 else "", match.span()
    yield heading, span


def _add_panel(text: Text, table: Table, heading: str, span: Span) -> bool:
    """A table too wide for its page goes on below, with the same rows under the rest of the headings."""
    if span[0] - table.span[1] > 1000 or not is_heading(heading):
        return False
    kinds, between = tuple(kinds_in(heading)), text[table.span[1], span[0]]
    if {*kinds} == LIMITS:  # SPSS's, on a new page under its title. R's confint() is a table of its own
        goes_on = "odds_ratio" in table.kinds and "%" not in heading and not HAS_DECIMAL.search(between)
    else:
        goes_on = not (between.strip() or {*kinds} & {"limits", *LIMITS})
    if not goes_on or table.kinds & {*kinds, *LIMITS}:
        return False
    lines = _rows(text, span[1], Layout([kinds], typed=True))[: len(table.entries)]
    entries = iter(table.entries)  # in order, since each step repeats the names. Some have no such figure
    owners = [next((x for x in entries if x.name == _name_of(line)), None) for line in lines]
    if not lines or None in owners:
        return False
    for entry, line in zip(filter(None, owners), lines, strict=True):
        entry.spans |= dict(line.cells)
    table.heading, table.span = f"{table.heading} {heading}", (table.span[0], lines[-1].span[1])
    table.level = confidence_level(heading, between) if "upper" in kinds else table.level
    return True


def _name_of(line: Line) -> str:
    return re.sub(rf"^{STEP}", "", line.label).strip() or line.label.rpartition(" ")[2]


def _entries(text: Text, lines: list[Line]) -> Iterator[Entry]:
    step, factor = None, ""
    for line in lines:
        for words in (*line.captions, line.label):
            if marker := re.match(STEP, words.strip(' \t|"')):
                step = int(marker[1])
        for caption in line.captions:  # Stata names a factor above its levels, and sets those off the bar
            factor = caption.strip(" |") if re.fullmatch(r"[^|]*+\|\s*+", caption) else factor
        name = _name_of(line)
        if factor and re.search(r"\S  \|", text[line.span]):
            name = f"{factor} {name}"
        models: dict[int, dict[str, Span]] = {}
        for (kind, (start, end)), model in zip(
            line.cells, models_of([k for k, _ in line.cells]), strict=True
        ):
            spans = models.setdefault(model, {})
            lower = spans.get("lower") if kind == "upper" else None
            if lower and text[start, start + 1] == "-" and text[lower][0] != "-":
                start += text[lower[1], start] in (" ", "-")  # in "0.98 -1.55" the dash is no minus sign
            if kind != "other" and re.search("[0-9]", text[start, end]):
                spans[kind] = (start, end)
        for model, spans in models.items():
            if len(spans) > 1 and any(HAS_DECIMAL.search(text[span]) for span in spans.values()):
                yield Entry(name, step, model, spans, line.width)
