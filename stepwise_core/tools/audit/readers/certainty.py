"""A typed row that fails is accused only if it can have been meant in no other way than it was read."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..figures import Figure, Row
from ..intervals import is_bounded, uncut
from .layout import REFERENCE
from .methods import ON_THE_LOG_SCALE, SAMPLE, are_additive, failures, holds, relations_in
from .text import Text

MISREAD = "its rows keep failing, so the columns may not be what their headings suggest"
_ANOTHER_MEASURE = r"(?i:\b(?:log|ln|linear)\b|mean diff|differences?(?=[\t\n]))|\bS?MD\b|均[数值]?差"
_ANOTHER_MEASURE += r"|OR ?(?:/|or\b)|(?:/|\bor) ?a?OR\b"  # a heading with a choice
_PERHAPS_ANOTHER = _ANOTHER_MEASURE + r"|(?i:\bmeans?\b|\bdiff|coefficient)|±"
_PER = r"\bper (?:[0-9]|SD\b|IQR|standard)"
_OF_A_MODEL = r"(?i:likelihood|deviance|variance|Nagelkerke|Hosmer|chi-?squ)|\b(?:R ?2|[AB]IC|ICC|AUC)\b|χ ?2"
#: The figures that are negative together, as an interval moves down past zero.
_NEGATIVE_TOGETHER = (
    ("estimate_lower",),
    ("estimate_lower", "estimate", "z", "t"),
    ("estimate_lower", "estimate", "z", "t", "estimate_upper"),
)


def doubt_readings(text: Text, rows: Sequence[Row], words: str) -> list[str]:
    """Leave unread each row for which the table, or the `words` about it, suggest another reading.

    Returns notes.
    """
    failing = dict.fromkeys(row for row in rows if not (row.excuse or holds(row)))
    if not failing:
        return []
    has_lost_signs = sum(map(_lacks_a_sign, [*failing][: 4 * SAMPLE])) > 1  # one would be a slip
    additive, witnesses = are_additive(rows), _witnesses(rows)  # OR ± 1.96 se is a known error, in every row
    keeps_failing = not additive and _keeps_failing(rows[:SAMPLE])
    names_others = re.search(_ANOTHER_MEASURE if additive else _PERHAPS_ANOTHER, words)
    per_units = re.search(r"(?:OR|ratio)[\s=:,]{1,3}(?:[0-9.]++ )?" + _PER, words)
    reasons: dict[str, Callable[[Row], object]] = {
        "its minus signs seem to have been lost in copying, or to follow another convention": lambda row: (
            has_lost_signs
        ),
        MISREAD: lambda row: keeps_failing,
        "it may be a difference or a logarithm, and not a ratio": lambda row: (
            row in failing and (names_others or row.number("odds_ratio") < 0) and _is_on_the_other_scale(row)
        ),
        "its odds ratio may be for more than one unit": lambda row: (
            row in failing
            and row["estimate"]
            and row["odds_ratio"]
            and (per_units or re.search(_PER, row.name))
        ),
        "a comma in it may be a decimal point": lambda row: (
            row in failing and any("," in x.printed and "." not in x.digits for x in row.cells.values())
        ),
        "its name suggests that it is no estimate": lambda row: (
            row in failing
            and re.search(REFERENCE if row.number("odds_ratio") == 1 else _OF_A_MODEL, row.name)
        ),
        "its cells are not one for each heading, and rows like it do not bear the reading out": lambda row: (
            row in failing and not _is_borne_out(row, witnesses)
        ),
    }
    notes: dict[str, str] = {}
    for row in rows:
        if why := next((why for why, applies in reasons.items() if applies(row)), ""):
            _leave_unread(text, row, why)
            line = min(figure.line or 0 for figure in row.cells.values())
            notes.setdefault(why, f"The text at line {line} was not understood: {why}.")
    return [*notes.values()]


def with_its_minus(text: Text, row: Row) -> Row:
    """A dash before the estimate is its sign, or an empty cell. Only the row's other figures can tell."""
    start = (estimate := row["estimate"]) and estimate.start
    if not start or not re.fullmatch(r"[^-]\s-[ \n]", text[max(start - 4, 0), start]):
        return row
    signed = _negated(row, ["estimate"])
    with_it, without = len(failures(signed)), len(failures(row))
    if with_it == without == 0:
        _leave_unread(text, signed, "the dash before the estimate may or may not be a minus")
    return signed if with_it <= without else row


def _leave_unread(text: Text, row: Row, why: str) -> None:
    row.excuse = why
    text.lines_doubted.update(figure.line or 0 for figure in row.cells.values())


def _witnesses(rows: Sequence[Row]) -> dict[int, list[Row]]:
    """By their number of cells, some rows whose figures are tied to each other."""
    found: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        if len(found[row.width]) < SAMPLE and _ties(row):
            found[row.width].append(row)
    return found


def _ties(row: Row) -> list[bool]:
    """Which of its equations hold, with Wald's limits. Misplaced cells could pass for limits that lean."""
    relations = relations_in(replace(row, wald_limits=True))
    equations = (x for x in relations if x.inputs and not (x.excuse or x.target.is_bound))
    return [x.holds() for x in equations if is_bounded(x.allowed())]


def _is_borne_out(row: Row, witnesses: Mapping[int, list[Row]]) -> bool:
    """Where its cells had to be placed by inference: by rows placed alike or, if there is none, by itself."""
    if not row.width:
        return True
    if alike := [all(_ties(other)) for other in witnesses[row.width] if other is not row]:
        return sum(alike) >= len(alike) / 2
    return any(_ties(row)) or sum(map(len, witnesses.values())) == 1


def _keeps_failing(rows: Sequence[Row]) -> bool:
    """A slip spoils one row. A relation that fails in most of them is likelier to be the wrong relation."""
    tried, failed = Counter[str](), Counter[str]()
    for row in (row for row in rows if not (row.is_intercept or row.excuse)):
        relations = [x for x in relations_in(row) if not x.excuse]
        missed = {x.text for x in relations if not x.holds()}
        failed.update(missed)
        tried.update(missed | {x.text for x in relations if not x.target.is_bound})
    return any(count > max(1, 2 * tried[relation] / 3) for relation, count in failed.items())


def _is_on_the_other_scale(row: Row) -> bool:
    """Trials mix differences of means with odds ratios. Each is centred on its own scale."""
    pairs = ON_THE_LOG_SCALE | {"odds_ratio": "estimate"}
    swap = pairs | {value: key for key, value in pairs.items()}
    other = replace(row, cells={swap.get(key, key): x for key, x in row.cells.items()}, wald_limits=True)
    is_negative = row.number("odds_ratio") < 0 or row.number("lower") < 0
    fits = bool(row["upper"] or other["upper"]) and not other.number("lower") < 0 and not failures(other)
    return (is_negative or fits) and not (row["estimate"] and row["odds_ratio"])


def _lacks_a_sign(row: Row) -> bool:
    if row.number("estimate") * (row.number("odds_ratio") - 1) < 0:
        return True  # even if the sign has turned into a digit, as in 20.29 for −0.29
    return any(holds(_negated(row, keys)) for keys in _NEGATIVE_TOGETHER)


def _negated(row: Row, keys: Sequence[str]) -> Row:
    unsigned = [x for key in keys if (x := row[key]) and x.digits[0] not in "-+<>"]
    signed = (Figure.read(x.key, "-" + x.digits, "-" + x.printed, x.line, x.start, uncut) for x in unsigned)
    return replace(row, cells=row.cells | {figure.key: figure for figure in signed if figure})
