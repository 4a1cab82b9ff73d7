"""What every reader produces and every relation consumes: figures, with no trace of their layout.

A Run is one call of a program. It holds one Fit for each step, and a Fit holds tables of Rows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import add
from typing import Literal, TypeAlias, cast

from .intervals import Interval, between, last_place, overlap, uncut, unround

#: Counted, not measured: when printed as whole numbers these are exact.
COUNTS = frozenset({
    "n", "n_missing", "n_total", "events", "nonevents", "pairs", "groups", "frequency", "number_in", "step",
    "df", "df1", "df2", "df_null", "df_residual", "total", "observed", "observed_other", "parameters",
    "rows_read", "rows_used", "true_positives", "true_negatives", "false_positives", "false_negatives",
    "variables", "df_total", "df_within", "df_between", "rank", "count", "roots", "code",
    "unselected", "n_all", "levels", "frequency_read", "iterations", "max_steps",
})  # fmt: skip

#: What a figure of each kind can be at all.
POSSIBLE = {
    **dict.fromkeys(COUNTS, (0, math.inf)),
    **dict.fromkeys((
        "se", "se_odds_ratio", "wald", "f", "odds_ratio", "lower", "upper", "eigenvalue", "expected",
        "expected_other", "minus2logl", "minus2logl_null", "aic_null", "sc", "sc_null",
    ), (0, math.inf)),
    **dict.fromkeys((
        "p", "lr_p", "wilks_p", "ascc_p", "r2", "wilks", "tolerance", "c", "r2_cox_snell", "r2_nagelkerke",
        "ascc", "correlation", "proportion", "prior", "error_rate",
    ), (0, 1)),
    **dict.fromkeys((
        "percent", "concordant", "discordant", "tied", "correct", "sensitivity", "specificity",
    ), (0, 100)),
    **dict.fromkeys(("somers_d", "gamma", "tau_a"), (-1, 1)),
    "groups": (2, math.inf),
}  # fmt: skip

CLASSIFIED = {
    "events": ("true_positives", "false_negatives"),
    "nonevents": ("true_negatives", "false_positives"),
}
#: Typed by people, who may cut digits off, quote another test, or leave terms of the model out.
TYPED = ("table", "sentence")
INTERCEPTS = {"intercept", "intercpt", "constant", "const", "_cons", "截距", "常量", "常数", "常数项"}

#: Intervals to put in the place of some figures, to ask "what if they were these instead?"
Trial: TypeAlias = "Mapping[Figure, Interval] | None"


@dataclass(frozen=True, eq=False)
class Figure:
    """One printed number, of the kind `key`. `digits` is the same in Python's spelling."""

    key: str
    printed: str
    digits: str
    interval: Interval
    exact: bool
    line: int | None = None
    start: int | None = None  # its place in the text, once that is made regular
    is_typed: bool = False  # by a person, so that its interval allows for digits cut off

    @classmethod
    def read(
        cls,
        key: str,
        digits: str,
        printed: str = "",
        line: int | None = None,
        start: int | None = None,
        meaning: Callable[[str], Interval] = unround,
    ) -> "Figure | None":
        """None for the "." that marks a missing figure, and for one too large to calculate with."""
        if digits == "." or last_place(digits) > 280:
            return None
        exact = key in COUNTS and digits.isdigit()
        interval = between(int(digits), int(digits)) if exact else meaning(digits)
        return cls(
            key, printed or digits, digits, interval, exact, line, start, meaning is uncut and not exact
        )

    def of_kind(self, key: str) -> "Figure":
        return Figure.read(key, self.digits, self.printed, self.line, self.start) or self

    @property
    def possible(self) -> tuple[float, float]:
        return POSSIBLE.get(self.key, (-math.inf, math.inf))

    @property
    def if_cut(self) -> Interval:
        return self.interval if self.exact else uncut(self.digits)

    @property
    def if_rounded(self) -> Interval:
        return unround(self.digits) if self.is_typed else self.interval

    @property
    def number(self) -> float:
        return float(self.digits.lstrip("<>= "))

    @property
    def is_bound(self) -> bool:
        return self.digits[0] in "<>"

    @property
    def place(self) -> int:
        return max(last_place(self.digits), -300)

    def value(self, trial: Trial = None) -> Interval:
        return trial.get(self, self.interval) if trial else self.interval

    def figures(self) -> Iterator["Figure"]:
        yield self


@dataclass(frozen=True, eq=False)
class Formula:
    """A number that was not printed but follows from some that were."""

    function: Callable[..., Interval]
    inputs: tuple["Quantity", ...] = ()

    def value(self, trial: Trial = None) -> Interval:
        return self.function(*[part.value(trial) for part in self.inputs])

    def figures(self) -> Iterator[Figure]:
        for part in self.inputs:
            yield from part.figures()


Quantity: TypeAlias = Figure | Formula


def derive(function: Callable[..., Interval], *inputs: Quantity | None) -> Formula | None:
    """The formula, or None if the printout lacks one of its inputs."""
    return None if None in inputs else Formula(function, cast("tuple[Quantity, ...]", inputs))


def constant(low: float, high: float | None = None) -> Formula:
    interval = between(low, low if high is None else high)
    return Formula(lambda: interval)


@dataclass(frozen=True, eq=False)
class Relation:
    """`target` should equal `formula`, or else `alternative`, which another ordinary method would give.

    With an `excuse` it need not, and then proves nothing either way. Its `stretches` are what rarer methods
    would give, each with its reason: a miss that falls within one raises a doubt, and accuses no one.
    """

    text: str
    target: Figure
    formula: Quantity
    excuse: str = ""
    alternative: Quantity | None = None
    stretches: tuple[tuple[str, Quantity], ...] = ()

    def allowed(self, trial: Trial = None) -> Interval:
        """What the formula gives, unless only the alternative fits."""
        usual = self.formula.value(trial) if trial else self._as_printed
        if self.alternative is None or overlap(target := self.target.value(trial), usual):
            return usual
        return other if overlap(target, other := self.alternative.value(trial)) else usual

    def holds(self, trial: Trial = None) -> bool:
        return overlap(self.target.value(trial), self.allowed(trial))

    def holds_at_a_stretch(self, trial: Trial = None) -> bool:
        return self.holds(trial) or bool(self._stretch_that_fits(trial))

    def accuses(self) -> bool:
        return not (self.excuse or self.holds_at_a_stretch())

    def doubt(self) -> str:
        """Why it may be right although it fails, if there is a reason."""
        return "" if not self.stretches or self.excuse or self.holds() else self._stretch_that_fits()

    def _stretch_that_fits(self, trial: Trial = None) -> str:
        target = self.target.value(trial)
        return next((why for why, stretch in self.stretches if overlap(target, stretch.value(trial))), "")

    @cached_property
    def _as_printed(self) -> Interval:
        return self.formula.value()

    @cached_property
    def inputs(self) -> dict[Figure, None]:
        return dict.fromkeys(self.formula.figures())

    @cached_property
    def involved(self) -> list[Figure]:
        return list({self.target: None} | self.inputs)


def relate(
    text: str, target: Quantity | None, function: Callable[..., Interval], *inputs: Quantity | None
) -> Iterator[Relation]:
    """The relation target = function(inputs), if the printout has all that it needs."""
    if isinstance(target, Figure) and (formula := derive(function, *inputs)):
        yield Relation(text, target, formula)


def excused(relations: Iterable[Relation], excuse: str) -> Iterable[Relation]:
    return (replace(relation, excuse=excuse) for relation in relations) if excuse else relations


def or_else(relations: Iterable[Relation], alternative: Quantity | None) -> Iterator[Relation]:
    """The alternative must follow from the same figures."""
    return (replace(relation, alternative=alternative) for relation in relations)


def at_a_stretch(relations: Iterable[Relation], why: str, stretch: Quantity | None) -> Iterable[Relation]:
    return (replace(x, stretches=(*x.stretches, (why, stretch))) for x in relations) if stretch else relations


def same(x: Interval) -> Interval:
    return x


@dataclass(eq=False)
class Row:
    """A line of a table. `row["se"]` is that figure, or None if it was not printed."""

    name: str = ""
    cells: dict[str, Figure] = field(default_factory=dict)
    implied: dict[str, Quantity] = field(default_factory=dict)  # what another table says of this row
    group: str = ""  # the outer part of its label: a factor, a class, or the title of a matrix
    columns: dict[str, str] = field(default_factory=dict)  # in a matrix, the heading over each cell
    level: float = 0.95  # of its confidence limits
    wald_limits: bool = True  # otherwise they may as well be profile-likelihood or exact limits
    intercept: tuple[float, float] | None = (
        None  # the half-width and centre of its model's intercept's limits
    )
    lean_of_others: float = 0  # the furthest off centre that another row of its table is, in half-widths
    wald_test: bool = True  # otherwise its p may as well come from another test of the same effect
    one_sided: Literal["no", "perhaps", "as stated"] = "no"  # its p
    limits_doubt: str = ""  # why its limits may have any shape
    p_excuse: str = ""  # why its p need not be the test of its own estimate
    p_doubt: str = ""  # why it may not be, though it usually is
    excuse: str = ""  # why its columns may not mean what they usually do
    width: int = 0  # how many cells it has, if they are not one for each heading
    step: int | None = None
    action: str = ""  # in a selection summary, "enter" or "remove"

    def __getitem__(self, key: str) -> Figure | None:
        return self.cells.get(key)

    def number(self, key: str) -> float:
        """The figure as printed, or NaN, which equals nothing, if there is none."""
        return self.cells[key].number if key in self.cells else math.nan

    def known(self, key: str) -> Quantity | None:
        return self.cells.get(key) or self.implied.get(key)

    @property
    def is_intercept(self) -> bool:
        return self.name.strip("()").lower() in INTERCEPTS


@dataclass(eq=False)
class Fit:
    """One fitted model: figures on the whole of it, and its tables by name."""

    step: int | None = None
    block: int | None = None
    block_is_named: bool = False  # without its heading, an excerpt may be of any block
    is_null: bool = False  # it has an intercept and nothing else
    separated: bool = False
    rule: str = ""  # of a classification, as printed: "Cross-validation Summary using ..."
    of_other_cases: bool = False  # it classifies test data, or only some of the cases
    statistics: Row = field(default_factory=Row)
    tables: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    @property
    def miscounts_df(self) -> bool:
        """When a term of several columns leaves, SPSS may take only one from the df of the model's test."""
        step = self.row("tests", "step")
        return step.number("statistic") < 0 and step.number("df") > 1

    def row(self, table: str, name: str) -> Row:
        """The row of that name, or an empty one if there is none or the name is not unique."""
        found = [row for row in self.tables.get(table, ()) if row.name == name]
        return found[0] if len(found) == 1 else Row()


@dataclass(eq=False)
class Run:
    """One call of a program on one set of rows."""

    program: str
    discriminant: bool = False
    counts: Row = field(default_factory=Row)  # n, events, nonevents, thresholds
    fits: list[Fit] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    classes: list[Row] = field(default_factory=list)
    classifications: list[Fit] = field(default_factory=list)  # of a discriminant analysis
    #: Why the formulas of plain logistic regression may not apply: weights, a penalty, another link.
    doubt: str = ""
    #: What the printout leaves unsaid about its model, so that a refit which differs proves nothing.
    unstated: str = "the paste does not state the whole model"
    cannot_refit: str = ""  # why not
    rounds_counts: bool = False  # they are sums of weights, which SPSS prints as whole numbers
    #: What the printout tells a refit: "response", "event", "coding", "freq", "weight", "trials", "cutoff",
    #: "variables"; and the flags "firth", "robust", "conditional", "any optimiser" and "no intercept".
    settings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what the reader had to assume

    def is_unusual(self, reason: str) -> None:
        """It is a model that the audit can neither vouch for nor refit."""
        self.doubt = self.cannot_refit = reason

    def lacks_intercept(self) -> None:
        self.doubt, self.settings["no intercept"] = "the model has no intercept", "yes"

    def count_from_classification(self) -> None:
        """Where the two counts are not printed as such, they are the totals of a classification table."""
        for row in [row for fit in self.fits for row in fit.tables["classification"]][:1]:
            for key, parts in CLASSIFIED.items():
                if cases := derive(add, *(row[part] for part in parts)):
                    self.counts.implied[key] = cases

    def rows(self) -> Iterator[tuple[Fit | None, str, Row]]:
        """Every row, with its fit and the name of its table."""
        yield None, "counts", self.counts
        yield from ((None, "classes", row) for row in self.classes)
        for fit in self.fits + self.classifications:
            yield fit, "statistics", fit.statistics
            yield from ((fit, table, row) for table, rows in list(fit.tables.items()) for row in rows)
        yield from ((None, "steps", row) for row in self.steps)
