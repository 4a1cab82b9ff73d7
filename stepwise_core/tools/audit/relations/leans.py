"""How far off centre an estimate can be between its profile-likelihood limits, on the log scale.

The likelihood falls more slowly away from zero, so that arm is the longer, and the more so the fewer the
events. No formula gives the lean without the data. These tables bound it for nearly all of 21,000 fits in R:
`python benchmarks/leans.py` makes them, and docs/audit.md says how they fare on other fits.

A lean is in half-widths of the interval. So is an effect, which is how far the centre is from zero on the
side of the long arm.
"""

from bisect import bisect
from collections.abc import Sequence

from ..figures import Row

HALF_WIDTHS = (0.1, 0.3, 0.7, 1.5, 3, 6)  # one row of each table for each
EFFECTS = (-3, -1.5, -0.5, 0.5, 1, 2, 4)  # and one column
OF_A_SLOPE = (
    (0.09, 0.10, 0.16, 0.32, 0.40, 0.29, 0.13),
    (0.07, 0.08, 0.10, 0.19, 0.27, 0.15, 0.10),
    (0.03, 0.07, 0.08, 0.10, 0.14, 0.12, 0.12),
    (-0.03, 0.03, 0.09, 0.14, 0.18, 0.20, 0.22),
    (-0.09, -0.01, 0.10, 0.25, 0.27, 0.32, 0.35),
    (-0.16, -0.04, 0.10, 0.29, 0.40, 0.45, 0.48),
)
OF_AN_INTERCEPT = (
    (0.14, 0.14, 0.13, 0.12, 0.10, 0.10, 0.11),
    (0.09, 0.10, 0.10, 0.10, 0.10, 0.11, 0.13),
    (0.05, 0.06, 0.08, 0.09, 0.11, 0.13, 0.17),
    (0.04, 0.05, 0.07, 0.14, 0.19, 0.26, 0.29),
    (-0.01, 0.03, 0.06, 0.22, 0.36, 0.47, 0.49),
    (-0.09, -0.03, 0.03, 0.25, 0.59, 0.72, 0.75),
)
#: A slope's bound is multiplied by this, which goes by the half-width of the intercept's limits.
FACTORS = {0.25: 1.27, 0.6: 1.27, 1.5: 1.52, 4: 1.85}
#: And it moves by up to this, which goes by its own half-width, to the side of the commoner outcome.
SHIFTS = {0.2: 0.03, 2: 0.06}
UNKNOWN_FACTOR, UNKNOWN_SIDE = 1.54, -0.5  # where the intercept is not shown. Events are mostly the rarer

# The rest was set by trial, on those fits and on the data sets of MASS.
#: A narrow or a vast interval may belong to a skewed measurement in odd units, and lean either way.
NARROW, VAST = {0.1: 0.5, 0.3: 0.0}, {3.0: 0.0, 10.0: 0.75}  # by half-width
#: By effect, the furthest seen where a handful of cases, or a very skewed predictor, decides the limits.
FURTHEST = {-2: 0.06, -1: 0.14, 0: 0.41, 0.8: 0.66, 1: 0.66, 1.5: 0.42, 2.5: 0.2}
RARE = 3  # an intercept this far from zero may mean that one outcome is rare
MARGIN = 0.035  # limits that come this near to the bound are in doubt
SLIGHT, MOST_LENT = 0.07, 0.3  # what another row's lean has over the first is lent, up to the second


def usual(half: float, effect: float, side: int, row: Row) -> float:
    """The greatest lean that passes, with the long arm upwards if `side` is 1, or downwards if it is −1."""
    return _bound(half, effect, side, row) - MARGIN


def furthest(half: float, effect: float, side: int, row: Row) -> float:
    """The greatest that is not accused. What bends the likelihood for one row bends it for the others."""
    lent = min(max(row.lean_of_others - SLIGHT, 0), MOST_LENT)
    leans = [_bound(half, effect, side, row) + lent, _look_up(VAST, half)]
    if row.intercept is None or abs(row.intercept[1]) > RARE and not row.is_intercept:
        leans.append(_look_up({2: 0.8 if side > 0 else 1, 5: 1.2}, half) * _look_up(FURTHEST, effect))
    return max(leans)


def _bound(half: float, effect: float, side: int, row: Row) -> float:
    table = OF_AN_INTERCEPT if row.is_intercept else OF_A_SLOPE
    (i, down), (j, across) = _place(half, HALF_WIDTHS), _place(effect, EFFECTS)
    lean = _blend([_blend(line, j, across) for line in table[i : i + 2]], 0, down)
    if row.is_intercept:
        return lean
    # Wide limits of the intercept mean few cases, and low ones that events are the rarer outcome.
    factor, commoner = UNKNOWN_FACTOR, UNKNOWN_SIDE
    if row.intercept:
        factor, commoner = _look_up(FACTORS, row.intercept[0]), min(max(row.intercept[1] / 2, -1), 1)
    lean = lean * factor + side * commoner * _look_up(SHIFTS, half)
    return max(lean, _look_up(NARROW, half) / max(abs(effect) / 1.25, 1)) if half < max(NARROW) else lean


def _look_up(table: dict[float, float], x: float) -> float:
    return _blend([*table.values()], *_place(x, [*table]))


def _place(x: float, knots: Sequence[float]) -> tuple[int, float]:
    """The knot before x, and how far x is on the way to the next. np.interp would double an audit's time."""
    i = bisect(knots, x, 1, len(knots) - 1) - 1
    return i, min(max((x - knots[i]) / (knots[i + 1] - knots[i]), 0), 1)


def _blend(values: Sequence[float], i: int, share: float) -> float:
    return values[i] + share * (values[i + 1] - values[i])
