"""The audit on tables with limits from R's confint(): false accusations, and wrong leading digits caught.

Run from the project's root, with Rscript installed: python benchmarks/confint.py [TABLES [SEED [DESIGN]]]
confint.R describes each DESIGN, from 0 to 5. The shapes that the audit allows were set on seeds 1 to 32 of
designs 0 to 4.
"""

import random
import re
import subprocess
import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from stepwise_core.tools.audit.readers import read_text
from stepwise_core.tools.audit.relations import relations_of

Cells = list[list[str]]


def as_r_prints(fit: pd.DataFrame) -> Cells:
    return [[x.term, *(f"{np.exp(v):.7g}" for v in (x.estimate, x.lower, x.upper))] for x in fit.itertuples()]


def as_a_paper(fit: pd.DataFrame, decimals: int = 2) -> Cells:
    """The slopes alone, each with its Wald p."""
    return [
        [x.term, *(f"{np.exp(v):.{decimals}f}" for v in (x.estimate, x.lower, x.upper))]
        + ["<0.001" if x.p < 0.001 else f"{x.p:.3f}"]
        for x in fit[1:].itertuples()
    ]


def as_broom(fit: pd.DataFrame) -> Cells:
    return [
        [x.term, *(f"{v:.3g}" for v in (*np.exp([x.estimate, x.lower, x.upper]), x.se, x.z, x.p))]
        for x in fit.itertuples()
    ]


#: Each layout's headings, its row, and its cells. The first three figures are the odds ratio and its limits.
LAYOUTS: dict[str, tuple[str, str, Callable[[pd.DataFrame], Cells]]] = {
    "OR and limits, as R prints them": ("  OR  2.5 %  97.5 %", "{}  {}  {}  {}", as_r_prints),
    "OR and limits to two decimals": ("Variable\tOR (95% CI)", "{}\t{} ({}-{})", as_a_paper),
    "The same with p, as gtsummary": (
        "Characteristic\tOR\t95% CI\tp-value",
        "{}\t{}\t{}, {}\t{}",
        as_a_paper,
    ),
    "With standard errors, as broom": (
        "term  estimate  conf.low  conf.high  std.error  statistic  p.value",
        "  ".join(["{}"] * 7),
        as_broom,
    ),
}


def with_a_wrong_digit(cells: Cells, rng: random.Random) -> Cells:
    """One odds ratio or limit gets another first significant digit."""
    places = [(i, j) for i, row in enumerate(cells) for j in (1, 2, 3) if re.search("[1-9]", row[j])]
    i, j = rng.choice(places)
    spoilt = [row.copy() for row in cells]
    spoilt[i][j] = re.sub("[1-9]", lambda x: rng.choice("123456789".replace(x[0], "")), cells[i][j], count=1)
    return spoilt


def fate(text: str) -> tuple[bool, bool]:
    """Whether the audit accuses a figure, and whether it refuses to pass, without the time for a report."""
    paste = read_text(text)
    relations = [relation for found in relations_of(paste.runs).values() for relation in found]
    fails = any(not (relation.excuse or relation.holds()) for relation in relations)
    return fails and any(relation.accuses() for relation in relations), fails or bool(paste.unread_rows)


def fits_of(tables: int, seed: int, design: int) -> pd.DataFrame:
    command = ["Rscript", str(Path(__file__).with_suffix(".R")), str(seed), str(tables), str(design)]
    return pd.read_csv(BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))


def trial(tables: int = 1000, seed: int = 2029, design: int = 0) -> pd.DataFrame:
    rng, results = random.Random(seed), []
    for _, fit in fits_of(tables, seed, design).groupby("table"):
        for name, (headings, row, printer) in LAYOUTS.items():
            cells = printer(fit)
            texts = [
                "\n".join([headings, *(row.format(*x) for x in version)])
                for version in (cells, with_a_wrong_digit(cells, rng))
            ]
            results.append((name, *fate(texts[0]), *fate(texts[1])))
    fates = [f"{table}: {fate}" for table in ("true", "wrong") for fate in ("accused", "not passed")]
    found = pd.DataFrame(results, columns=["layout", *fates])
    rates = found.groupby("layout", sort=False).mean()
    rates.loc["All four"] = rates.mean()
    return rates


if __name__ == "__main__":
    print(trial(*map(int, sys.argv[1:])).map("{:.1%}".format).to_string())
