"""Makes the tables of stepwise_core/tools/audit/relations/leans.py from 21,000 fits in R.

Run from the project's root, with Rscript installed: python benchmarks/leans.py
It seeks smooth bounds that leave true limits inside, and limits with a wrong leading digit outside.
"""

import numpy as np
import pandas as pd
from confint import fits_of
from scipy import optimize, sparse, special

from stepwise_core.tools.audit.relations.leans import EFFECTS, FACTORS, HALF_WIDTHS, SHIFTS, UNKNOWN_SIDE

COSTS = {0: 1.5, 1: 1.6, 2: 5}  # of accusing a true row, in slips missed, for each design of confint.R
SLIPS = 3  # made in each row
SHAPE = (2, len(HALF_WIDTHS), len(EFFECTS))  # for a slope, and for an intercept
ENDS = np.cumsum([np.prod(SHAPE), len(FACTORS) + 1])  # of the two tables and the factors, among all unknowns


def geometry(ratios: np.ndarray) -> pd.DataFrame:
    estimate, lower, upper = np.log(ratios).T
    half, centre = (upper - lower) / 2, (upper + lower) / 2
    return pd.DataFrame({"half": half, "centre": centre, "lean": (centre - estimate) / half})


def with_wrong_digits(ratios: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    ratios, cells = ratios.copy(), (np.arange(len(ratios)), rng.integers(3, size=len(ratios)))
    unit = 10 ** np.floor(np.log10(ratios[cells]))
    digit, other = ratios[cells] // unit, rng.integers(1, 9, len(ratios))
    ratios[cells] += (other + (other >= digit) - digit) * unit
    return ratios


def examples(fits: pd.DataFrame) -> pd.DataFrame:
    """Each row, true and spoilt, with what it costs to accuse it. Slopes come again without an intercept."""
    rng, ratios = (
        np.random.default_rng(0),
        np.exp(fits[["estimate", "lower", "upper"]].to_numpy().clip(-99, 99)),
    )
    tables = [fits["design"], fits["table"]]
    is_intercept, size = fits["term"] == "(Intercept)", fits.groupby(tables)["term"].transform("size")
    known = geometry(ratios).groupby(tables).transform("first").mask(is_intercept).add_prefix("its_")
    rows = [geometry(ratios).assign(cost=fits["design"].map(COSTS))]
    rows += [geometry(with_wrong_digits(ratios, rng)).assign(cost=-1 / SLIPS / size) for _ in range(SLIPS)]
    found = pd.concat([x.assign(is_intercept=is_intercept).join(known) for x in rows])
    alone = found.query("not is_intercept").drop(columns=known.columns).eval("cost = cost / 4")
    return pd.concat([found, alone]).query("half > 0 and abs(lean) < 0.9")


def shares(values: pd.Series, knots: list[float] | tuple[float, ...]) -> np.ndarray:
    """What each knot contributes when a value is interpolated between them. Nothing, if it is missing."""
    return np.nan_to_num(np.column_stack([np.interp(values, knots, unit) for unit in np.eye(len(knots))]))


def terms(rows: pd.DataFrame, side: int) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The bound is linear in the tables, in the factors and in the shifts."""
    kind = np.column_stack([~rows["is_intercept"], rows["is_intercept"]])
    effect = shares(side * rows["centre"] / rows["half"], EFFECTS)
    cells = np.einsum("ni,nj,nk->nijk", kind, shares(rows["half"], HALF_WIDTHS), effect).reshape(
        len(rows), -1
    )
    factors = np.column_stack([shares(rows["its_half"], [*FACTORS]), rows["its_half"].isna()]) * kind[:, :1]
    commoner = (rows["its_centre"] / 2).clip(-1, 1).fillna(UNKNOWN_SIDE).to_numpy() * kind[:, 0]
    return sparse.csr_array(cells), factors, side * commoner[:, None] * shares(rows["half"], [*SHIFTS])


def fit(rows: pd.DataFrame) -> list[np.ndarray]:
    sides = {side: terms(rows, side) for side in (1, -1)}
    lean, cost, is_intercept = (rows[column].to_numpy() for column in ("lean", "cost", "is_intercept"))
    cells = np.eye(ENDS[0]).reshape(*SHAPE, -1)
    bends = np.vstack([np.diff(cells, 2, axis).reshape(-1, ENDS[0]) for axis in (1, 2)])
    start = np.r_[np.full(ENDS[0], 0.25), np.ones(len(FACTORS) + 1), np.zeros(len(SHIFTS))]

    def loss(unknowns: np.ndarray, blur: float) -> tuple[float, np.ndarray]:
        """The cost of the accusations, with the bound blurred so that it has a gradient."""
        tables, factors, shifts = np.split(unknowns, ENDS)
        value = 150 * np.sum((bends @ tables) ** 2) + 10 * np.sum((unknowns - start) ** 2)
        gradient = 20 * (unknowns - start)
        gradient[: ENDS[0]] += 300 * bends.T @ bends @ tables
        for side, (a, b, c) in sides.items():
            looked_up, factor = a @ tables, b @ factors + is_intercept
            accused = special.expit((side * lean - looked_up * factor - c @ shifts) / blur)
            slope = cost * accused * (1 - accused) / blur
            value += cost @ accused
            gradient -= np.r_[a.T @ (slope * factor), b.T @ (slope * looked_up), c.T @ slope]
        return value, gradient

    unknowns = start
    for blur in (0.025, 0.01):
        unknowns = optimize.minimize(loss, unknowns, (blur,), "L-BFGS-B", jac=True).x
    return np.split(unknowns, ENDS)


if __name__ == "__main__":
    fits = pd.concat([fits_of(7000, 31, design).assign(design=design) for design in COSTS], ignore_index=True)
    tables, factors, shifts = (part.round(2).tolist() for part in fit(examples(fits)))
    print("OF_A_SLOPE, OF_AN_INTERCEPT:", np.reshape(tables, SHAPE), sep="\n")
    print("FACTORS, UNKNOWN_FACTOR:", dict(zip(FACTORS, factors, strict=False)), factors[-1])
    print("SHIFTS:", dict(zip(SHIFTS, shifts, strict=True)))
