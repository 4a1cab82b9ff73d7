"""Relations between an estimate and its confidence limits: Wald's, or those that lean."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from operator import mul, truediv

from ..figures import (
    TYPED,
    Figure,
    Formula,
    Quantity,
    Relation,
    Row,
    at_a_stretch,
    constant,
    derive,
    or_else,
    relate,
    same,
)
from ..intervals import Interval, at_least, at_most, between, ends, exp, log, normal_quantile, sqrt
from . import leans

CENTRED = "the estimate is near the centre of its limits, on the log scale"
SPREAD = "the limits are about as far apart as the standard error has them"
BY_SHAPE = (CENTRED, SPREAD)  # rules of thumb, which stand in for computing the limits
PROFILE_WIDTH = between(0.92, 1.22)  # over that of Wald's interval
WIDTH_AT_A_STRETCH = between(0.92, 1.12)  # how far the standard error can lie beyond its usual range
FEW_EVENTS = "few events or a skewed predictor can give such limits"


def estimate_of(row: Row) -> Quantity | None:
    return row.known("estimate") or derive(log, row["odds_ratio"])


def se_of(row: Row) -> Quantity | None:
    return row.known("se") or derive(truediv, row["se_odds_ratio"], row["odds_ratio"])


def log_limits(row: Row, rounded: bool = False) -> list[Quantity | None]:
    """With `rounded`, typed limits are not allowed to have been cut."""

    def read(figure: Figure | None) -> Quantity | None:
        if not (figure and rounded):
            return figure
        return derive(lambda x: figure.if_rounded if x is figure.interval else x, figure)

    return [read(row[f"estimate_{side}"]) or derive(log, read(row[side])) for side in ("lower", "upper")]


def se_from_limits(row: Row, program: str) -> Formula | None:
    width = between(1, 1) if row.wald_limits and not row["t"] else PROFILE_WIDTH
    return derive(lambda a, b, z: (b - a) / (2 * z * width), *log_limits(row), wald_multiplier(row, program))


def wald_multiplier(row: Row, program: str) -> Formula:
    z = normal_quantile(row.level)
    by_hand = round(z, 2) if program in (*TYPED, "figures") else z  # people use 1.96
    return constant(min(z, by_hand), max(z, by_hand))


def limit_relations(row: Row, program: str) -> Iterator[Relation]:
    if not row.cells.keys() & {"lower", "upper", "estimate_lower", "estimate_upper"}:
        return
    for key in ("", "estimate_"):
        yield from relate(
            "the upper limit is above the lower", row[key + "upper"], at_least, row[key + "lower"]
        )
    if row.limits_doubt or None in log_limits(row):
        ratio = derive(exp, estimate_of(row))
        yield from relate("the lower limit is below the estimate", row["lower"], at_most, ratio)
        yield from relate("the upper limit is above the estimate", row["upper"], at_least, ratio)
    shape = _symmetric if row.wald_limits else _leaning
    anything = constant(-math.inf, math.inf) if row.limits_doubt else None
    yield from at_a_stretch(shape(row, wald_multiplier(row, program)), row.limits_doubt, anything)


def _symmetric(row: Row, z: Formula) -> Iterator[Relation]:
    """Wald limits are symmetric about the estimate; those of an odds ratio are so on the log scale."""
    if se_of(row) and not row["t"]:
        for side, sign, word in (("lower", -1, "−"), ("upper", 1, "+")):
            limit = derive(lambda b, s, z, sign=sign: b + sign * z * s, estimate_of(row), se_of(row), z)
            text = f"estimate {word} z × standard error"
            yield from relate(f"limit = {text}", row[f"estimate_{side}"], same, limit)
            yield from relate(f"limit = exp({text})", row[side], exp, limit)
        return
    text = "odds ratio = √(lower × upper), for Wald limits"
    yield from relate(text, row["odds_ratio"], lambda a, b: sqrt(a) * sqrt(b), row["lower"], row["upper"])
    text = "estimate = midpoint of its Wald limits"
    yield from relate(text, row["estimate"], _midpoint, row["estimate_lower"], row["estimate_upper"])


def _midpoint(lower: Interval, upper: Interval) -> Interval:
    return (lower + upper) / 2


def _leaning(row: Row, z: Formula) -> Iterator[Relation]:
    """Either they lean as profile limits do, or they are Wald's, whose digits may have been cut by hand."""
    limits = log_limits(row, rounded=True)
    centre = derive(lambda a, b: _centres(a, b, leans.usual, row), *limits)
    furthest = derive(lambda a, b: _centres(a, b, leans.furthest, row), *limits)
    middle = derive(_midpoint, *log_limits(row))
    for target, scale in ((row.known("estimate"), same), (row["odds_ratio"], exp)):
        centred = or_else(relate(CENTRED, target, scale, centre), derive(scale, middle))
        yield from at_a_stretch(centred, FEW_EVENTS, derive(scale, furthest))
    if not row["t"]:
        may_be_exact = not (row["z"] or row["wald"] or "se" in row.implied)  # else a model's own output
        se = derive(
            lambda a, b, c, z: _arms(a, b, c, may_be_exact) / z, *log_limits(row), estimate_of(row), z
        )
        of_the_ratio = derive(mul, se, row["odds_ratio"])
        for target, error in ((row.known("se"), se), (row["se_odds_ratio"], of_the_ratio)):
            spread = relate(SPREAD, target, same, error)
            yield from at_a_stretch(spread, FEW_EVENTS, derive(lambda x: x * WIDTH_AT_A_STRETCH, error))


def _corners(*intervals: Interval) -> Iterator[tuple[float, ...]]:
    return product(*([min(max(end, -1e6), 1e6) for end in ends(x)] for x in intervals))


def z_of_inner_arm(lower: Interval, upper: Interval, estimate: Interval, z: Interval) -> Interval:
    """Likelihood-ratio tests agree with profile limits, of which the one towards zero decides."""
    arms = (abs(b) / max(b - a if b > 0 else c - b, 1e-300) for a, c, b in _corners(lower, upper, estimate))
    return between(0, min(max(arms), 1e6)) * z


def z_of_limits(lower: Interval, upper: Interval, z: Interval) -> Interval:
    """What Wald's z would be, were these Wald's limits. It passes `z` just as a limit passes zero."""
    ratios = [(a + b) / max(b - a, 1e-300) for a, b in _corners(lower, upper)]
    return between(min(ratios), max(ratios)) * z


def _arms(lower: Interval, upper: Interval, estimate: Interval, may_be_exact: bool) -> Interval:
    """What an arm of Wald's interval can be. The more these limits lean, the less their width says."""
    arms = []
    for a, b, centre in _corners(lower, upper, estimate):
        half = max((b - a) / 2, 1e-300)
        lean = min(abs((a + b) / 2 - centre) / half, 1)
        widest = 1.1 + 0.12 * half if may_be_exact else 1.055 + 0.025 * half if half > 0.2 else 1.2
        arms += [half / (widest + 0.4 * lean), half / ((0.97 if may_be_exact else 0.98) - 0.3 * lean)]
    return between(min(arms), max(arms))


def _centres(
    lower: Interval, upper: Interval, lean: Callable[[float, float, int, Row], float], row: Row
) -> Interval:
    """Where the estimate can be, between limits on the log scale that may lean so far."""
    centres = []
    for a, b in _corners(lower, upper):
        middle, half = (a + b) / 2, max((b - a) / 2, 1e-300)
        centres += [middle - side * half * lean(half, side * middle / half, side, row) for side in (-1, 1)]
    return between(min(centres), max(centres))
