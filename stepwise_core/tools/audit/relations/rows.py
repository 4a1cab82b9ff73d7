"""Relations within one line of a table: a coefficient, an odds ratio or a test."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import truediv

from ..figures import Quantity, Relation, Row, at_a_stretch, constant, derive, excused, or_else, relate, same
from ..intervals import (
    Interval,
    between,
    chi_square_p,
    ends,
    exp,
    f_p,
    nonnegative,
)
from .limits import (
    estimate_of,
    limit_relations,
    log_limits,
    se_from_limits,
    se_of,
    wald_multiplier,
    z_of_inner_arm,
    z_of_limits,
)

ONE = constant(1)
ANY_DF = constant(3, 1e15)  # of a t whose df is not printed
SUBTRACTION_ERROR = between(-3e-16, 3e-16)  # of a p that was found as 1 − the area below
ANOTHER_TEST = "the p may come from another test, or be adjusted for multiplicity"
ONE_SIDED = "the p fits a one-sided test, which the text does not mention"
FLOOR = 'the figure may stand for any smaller p, or have lost its "<"'


def impossible_values(row: Row) -> Iterator[Relation]:
    """A figure outside its range is wrong. One inside it is not thereby right, so only failures count."""
    for figure in row.cells.values():
        low, high = figure.possible
        if not low <= figure.number <= high:
            yield Relation(f"it must lie between {low} and {high}", figure, constant(low, high))


def row_relations(row: Row, program: str, df_residual: Quantity | None = None) -> Iterator[Relation]:
    statistic = derive(abs, row["statistic"])  # SPSS prints the chi-square of a removal with a minus sign
    tail = derive(chi_square_p, statistic, row.known("df"))
    yield from _p(row, "p = chi-square tail area", lambda p: p + SUBTRACTION_ERROR, tail)
    yield from _p(row, "p = F tail area", f_p, row["f"], row["df1"], row["df2"])
    yield from relate("value / df", row["ratio"], truediv, row["statistic"], row["df"])
    yield from relate("odds ratio = exp(estimate)", row["odds_ratio"], exp, row.known("estimate"))
    yield from relate("the estimate is printed again", row["estimate"], same, row.implied.get("estimate"))
    yield from limit_relations(row, program)
    if (estimate_of(row) or row["wald"]) and not row["statistic"]:
        yield from _test(row, program, df_residual)


def _test(row: Row, program: str, df_residual: Quantity | None) -> Iterator[Relation]:
    se = se_of(row) or se_from_limits(row, program)
    ratio = derive(lambda b, s: b / nonnegative(s), estimate_of(row), se)
    yield from relate("z = estimate / standard error", row["z"], same, ratio)
    yield from relate("t = estimate / standard error", row["t"], same, ratio)
    yield from relate("Wald = (estimate / standard error)²", row["wald"], lambda z: z**2, ratio)
    yield from relate("Wald = z²", row["wald"], lambda z: z**2, row["z"])
    if row["wald"] and row["se"]:
        yield from relate("one coefficient has one df", row["df"], same, ONE)

    if row["t"]:
        df: Quantity | None = df_residual or (row["df"] if row.number("df") > 1 else ANY_DF)
        yield from _p(row, "p = t tail area", lambda t, one, df: f_p(t**2, one, df), row["t"], ONE, df)
    elif not (row.wald_test or row["wald"] or row["z"]):
        text = "p is near that of the estimate over its standard error"
        se = se_of(row) or se_from_limits(replace(row, wald_limits=True), program)
        strongest = derive(z_of_inner_arm, *log_limits(row), estimate_of(row), wald_multiplier(row, program))
        slack = constant(0.1 if se_of(row) else 0.35)  # limits may be exact, and so too wide
        inputs = (estimate_of(row), se, strongest or ratio, slack)
        found = _p(row, text, _p_of_any_test, *inputs, to_halve=derive(_normal_p, ratio))
        z = None if se_of(row) else derive(z_of_limits, *log_limits(row), wald_multiplier(row, program))
        yield from at_a_stretch(found, ANOTHER_TEST, derive(_p_with_the_same_verdict, z))
    else:
        df = row["df"] or (ONE if row.wald_test or estimate_of(row) else None)
        yield from _p(row, "p = chi-square tail area", chi_square_p, row["wald"], df)
        yield from _p(row, "p = normal tail area of z", _normal_p, row["z"])
        if row["wald"] is None:  # z has few digits, so the estimate and its error often say more
            yield from _p(row, "p = normal tail area of estimate / standard error", _normal_p, ratio)


def _p(
    row: Row,
    text: str,
    function: Callable[..., Interval],
    *inputs: Quantity | None,
    to_halve: Quantity | None = None,
) -> Iterable[Relation]:
    """A p that was typed has more ways of being right than a program's."""
    p, area = row["p"], derive(function, *inputs)
    found: Iterable[Relation] = relate(text, p, same, area)
    if p and area and p.is_typed:
        half = derive(lambda x: x / 2, to_halve or area)
        found = or_else(found, half if row.one_sided == "as stated" else None)
        found = at_a_stretch(found, FLOOR, derive(lambda x: _or_the_floor(x, p.place), area))
        found = at_a_stretch(found, ONE_SIDED, half if row.one_sided == "perhaps" else None)
        found = at_a_stretch(found, row.p_doubt, constant(0, 1) if row.p_doubt else None)
    return excused(found, row.p_excuse)


def _or_the_floor(p: Interval, place: int) -> Interval:
    """Many write the least that their decimals show for any smaller p, and 0.0001 for SPSS's .000."""
    floor = 10.0**place
    return between(floor, floor) if -4 <= place <= -2 and ends(p)[0] <= max(floor, 0.0005) else p


def _normal_p(z: Interval) -> Interval:
    return chi_square_p(z**2, between(1, 1))


def _p_of_any_test(estimate: Interval, se: Interval, strongest: Interval, slack: Interval) -> Interval:
    """A likelihood-ratio or score test may be stronger than Wald's; an exact or corrected one is weaker."""
    (low, high), error = ends(abs(estimate) / nonnegative(se)), min(ends(se)[1], 2)
    high = max(high, ends(abs(strongest))[1])
    half_a_case = 0.6 * error  # what a continuity correction takes from z
    gain = 1.04 + max(ends(slack)[1] * error, min(high, 5) / max(15, 150 * error))  # few cases, or skew
    return _normal_p(between(max(0.97 * low - half_a_case, 0), high * gain + error / 10))


def _p_with_the_same_verdict(z: Interval) -> Interval:
    """With only limits beside it, a p is accused if it is on the wrong side of 0.05, or far off below it."""
    low, high = ends(abs(z))
    weakest = 0 if low < 1.96 else max(0.6 * low - 0.6, 1.96)
    return _normal_p(between(weakest, 1.96 if high < 1.96 else 1.15 * high + 0.6))
