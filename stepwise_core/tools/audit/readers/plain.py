"""A table typed from a paper, a spreadsheet or SPSSAU. Its headings can mean more than one thing."""

from dataclasses import replace
from itertools import chain, pairwise

from ..figures import Fit, Row, Run
from ..intervals import uncut
from .certainty import doubt_readings, with_its_minus
from .coefficients import Table
from .headings import EFFECTS
from .methods import (
    NEARBY,
    ON_THE_LOG_SCALE,
    SAMPLE,
    allow_methods,
    allow_other_tests,
    best_reading,
    failures,
    settle_limits,
)
from .text import Span, Text

# Its figure is on the same line. On the next, it would be the first of a row under this heading.
R2 = r"(?:'s)?(?: ?pseudo)? ?R(?: ?方|\^?2| ?-?Squared?)[\x20\t|;:=\"]*+"
LABELLED = (
    "McFadden" + R2 + "{r2_mcfadden}",
    "Cox ?(?:&|and|-) ?Snell" + R2 + "{r2_cox_snell}",
    "Nagelkerke" + R2 + "{r2_nagelkerke}",
    r"(?:仅截距|Intercept Only) {minus2logl_null}",
)
# SPSSAU's tables of the response and of the likelihood ratio
COUNTED = r"(?<![\w.])0(?:\.0)? {nonevents} [0-9.]{1,7}% 1(?:\.0)? {events} [0-9.]{1,7}% (?:总计|Total) {n}"
FINAL_MODEL = r"(?:最终模型|Final(?: Model)?) {minus2logl} {statistic} {df} {p}(?: {aic} {sc})?"


def read_plain(text: Text, table: Table, around: Span | None) -> Run:
    """`around` is the text that can only be about this table, if there is any."""
    fit = Fit()
    run = Run("table", fits=[fit], unstated="the model may have had terms that the table does not show")
    models = sorted({entry.model for entry in table.entries})
    for model in models:
        rows = _read_model(text, replace(table, entries=[x for x in table.entries if x.model == model]), run)
        # Of models side by side the last is the adjusted one, and the only one that data could refit.
        for row in rows:
            row.name += f" (column set {model + 1})" * (model < models[-1])
        name = "coefficients" if table.kinds & EFFECTS else "contrasts"
        fit.tables[name if model == models[-1] else "side by side"] += rows
    for row in chain(*fit.tables.values()):  # a line is read whole or not at all
        if not row.excuse and any(figure.line in text.lines_doubted for figure in row.cells.values()):
            row.excuse = "another model in its line was not understood"
    if around:
        for template in (*LABELLED, FINAL_MODEL):
            if len(found := list(text.matches(template, around))) == 1:
                fit.statistics.cells |= text.cells(found[0])
        run.counts.cells |= text.find(around, COUNTED)
        printed = fit.statistics.cells
        fit.tables["tests"].append(
            Row("lr", {key: printed.pop(key) for key in ("statistic", "df", "p") if key in printed})
        )
    return run


def _read_model(text: Text, table: Table, run: Run) -> list[Row]:
    def read(renamed: dict[str, str]) -> list[Row]:
        rows = [replace(row, wald_limits=False, wald_test=False) for row in table.rows(text, renamed, uncut)]
        return [with_its_minus(text, row) for row in rows]

    rows = best_reading(read, readings(table.kinds))
    for row, following in pairwise(rows):
        if following["upper"] and not following["p"] and not (row["wald"] or row["z"]):
            row.p_excuse = "it may be the test of the whole factor"
    end = table.span[1]
    allow_methods(rows, text[table.above] + table.heading + text[end, end + NEARBY])
    allow_other_tests(text, rows)
    notes = settle_limits(rows)
    run.notes += doubt_readings(text, rows, text[table.above[0], end + NEARBY]) or notes
    return rows


def readings(kinds: set[str]) -> list[dict[str, str]]:
    """What the columns may mean: whose limits they are, whose standard error, and which statistic."""
    scales: list[dict[str, str]]
    if not kinds & EFFECTS:
        return [ON_THE_LOG_SCALE | {"wald": "statistic"}]
    if "estimate" not in kinds:
        scales = [{}, {"se": "se_odds_ratio"}]
    elif "odds_ratio" in kinds:
        scales = [{}, ON_THE_LOG_SCALE]
    else:  # R's broom puts odds ratios under "estimate" on request
        scales = [ON_THE_LOG_SCALE, {}, {"estimate": "odds_ratio"}]
    tests: list[dict[str, str]] = [{}]
    if len(kinds & {"wald", "z"}) == 1:  # some authors call z "Wald", and broom calls any of them "statistic"
        tests += [{"wald": "z"}] if "wald" in kinds else [{"z": "wald"}, {"z": "t"}]
    return [scale | test for test in tests for scale in scales]


def add_to_the_model_above(text: Text, table: Table, run: Run) -> bool:
    """R prints odds ratios and limits apart from the summary. They are its own if most rows agree."""
    coefficients = {row.name: row for row in run.fits[0].tables["coefficients"]}
    names = [entry.name for entry in table.entries]
    if not {*names} <= coefficients.keys() or len(names) < len(coefficients) - 1:
        return False

    def read(renamed: dict[str, str]) -> list[Row]:
        rows = table.rows(text, renamed, uncut)
        for row in rows:
            row.wald_limits = False
            row.implied |= {
                key: x for key, x in coefficients[row.name].cells.items() if key in ("estimate", "se")
            }
        return rows

    rows = best_reading(read, [*readings(table.kinds), {}, {"odds_ratio": "estimate"}])
    if sum(bool(failures(row)) for row in rows[:SAMPLE]) > (len(rows[:SAMPLE]) - 1) / 2:
        text.lines_doubted.update(figure.line or 0 for row in rows for figure in row.cells.values())
        run.notes.append(
            f"The table at line {text.line(table.span[0])} has the terms of the model above it, but half or "
            "more of its rows do not fit that model. It may be of another."
        )
        return False
    run.notes += settle_limits(rows)
    run.fits[0].tables["odds_ratios" if any(row["upper"] for row in rows) else "intervals"] += rows
    return True
