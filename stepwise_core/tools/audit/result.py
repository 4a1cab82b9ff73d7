"""The result of an audit, and how it shows itself."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from ...errors import listing
from ...report import Banner, Printable, Report, Table
from .figures import Figure
from .labels import PROGRAMS
from .verdicts import CONSISTENT, INCONSISTENT, NOT_CHECKABLE, Judgement

SHOWN = 40  # rows of each table in the printed report; `findings` and the JSON have them all
INCOMPLETE = "incomplete"
DOUBT = "A digit may be wrong. But a rarer method could explain it, so ask which was used."


class Suspect(NamedTuple):
    """A figure whose change would explain the failures. `fits` is a value, or "low to high"."""

    figure: str
    printed: str
    fits: str
    line: int | None
    model: str


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Printable):
    """Which figures of a printout can be true.

    - `outcome`: "consistent", "inconsistent" or "incomplete". `ok` is whether it is the first.
    - `findings`: one row a figure: `figure`, `printed`, `verdict`, the `relation` that decided it (or why
      none could), the feasible range `low` to `high`, its `line` and `model`, and the line's text, `quote`.
      `program`, `run`, `step`, `table`, `term` and `name` say what it is in terms that code can use.
    - `suspects`: for each separate slip, the figures of which any one could explain it.
    - `unread`: the lines, by number, that hold figures which were not read. `unread_rows` are in tables.
    - `doubted`: the rows of `findings` that fit only a rare method. They are neither passed nor accused.
    - `not_refitted`: with data, the number of each run that could not be held to them.
    - `notes`: what the audit had to assume, what the refit did, and what explains a mismatch.
    """

    findings: pd.DataFrame
    suspects: Sequence[Sequence[Suspect]]
    unread: Mapping[int, str]
    programs: Sequence[str]
    notes: Sequence[str] = ()
    unread_rows: Sequence[int] = ()
    not_refitted: Sequence[int] = ()
    name: str = ""
    doubted: Sequence[int] = ()

    @classmethod
    def of(
        cls,
        figures: Sequence[Figure],
        described: pd.DataFrame,
        judgement: Judgement,
        notes: list[str],
        **rest: Any,
    ) -> "Audit":
        verdicts = pd.DataFrame([vars(judgement.verdicts[figure]) for figure in figures])
        findings = pd.concat([described.iloc[:, :2], verdicts, described.iloc[:, 2:]], axis=1)
        labels = dict(zip(figures, zip(described["figure"], described["model"], strict=True), strict=True))
        suspects = [
            [
                Suspect(labels[x][0], x.printed, " to ".join(dict.fromkeys(fits)), x.line, labels[x][1])
                for x, fits in group.items()
            ]
            for group in judgement.suspects
        ]
        if cut := [f"{labels[x][0]} ({x.printed})" for x in judgement.cut]:
            notes = [*notes, f"Cutting digits off, instead of rounding, would explain {listing(cut)}."]
        doubted = [place for place, figure in enumerate(figures) if figure in judgement.doubted]
        return cls(findings, suspects, notes=notes, doubted=doubted, **rest)

    @property
    def checked(self) -> int:
        """How many figures have a verdict other than "not checkable"."""
        return int((self.findings["verdict"] != NOT_CHECKABLE).sum())

    @property
    def outcome(self) -> str:
        """An inconsistent figure decides it. Otherwise it is incomplete if the audit left work undone."""
        if not self._with(INCONSISTENT).empty:
            return INCONSISTENT
        return INCOMPLETE if self._left_undone() else CONSISTENT

    @property
    def ok(self) -> bool:
        """Something was checked, nothing is inconsistent or in doubt, and no row or refit was left out."""
        return self.outcome == CONSISTENT

    @property
    def suspect(self) -> Suspect | None:
        """The one figure whose change explains every failure, if there is exactly one."""
        alone = len(self.suspects) == 1 and len(self.suspects[0]) == len(self._with(INCONSISTENT)) == 1
        return self.suspects[0][0] if alone else None

    def report(self) -> Report:
        wrong, right, unchecked = map(self._with, (INCONSISTENT, CONSISTENT, NOT_CHECKABLE))
        parts: list[Table | Banner | str] = [
            f"Read {_count(len(self.findings), 'figure')} from {' and '.join(self.programs)}: "
            f"{len(right):,} consistent, {len(wrong):,} inconsistent, {len(unchecked):,} not checkable."
        ]
        if self.ok:
            parts.append("No figure that could be checked contradicts another.")
        parts += self.problems()
        parts += self._contents()
        mended = [group[0].printed for group in self.suspects if len(group) == 1]
        note = f"Judged with {listing(mended)} put right." if mended else ""
        parts += _table_or_counts("Not checkable", unchecked, "Why")
        parts += _table_or_counts("Consistent", right, "Relation", note)
        others = sorted(self.unread.items() - {(line, self.unread[line]) for line in self.unread_rows})
        parts += _lines("Other lines with numbers", others, SHOWN // 4)
        return Report(f"Audit of {self.name or 'a printout'}", parts)

    def problems(self) -> list[Table | Banner | str]:
        """The part of the report that says what is wrong or undone, with the notes."""
        wrong = self._with(INCONSISTENT)
        parts: list[Table | Banner | str] = [Banner("These figures cannot all be true.")] * (not wrong.empty)
        if undone := self._left_undone():
            parts.append(Banner(f"The audit is incomplete, so this is not a pass: {', and '.join(undone)}."))
        parts += [*map(_accusation, self.suspects[:SHOWN]), *self.notes[:SHOWN]]
        parts += _table("Inconsistent", wrong, "Relation")
        parts += _lines("Their lines", _quotes(wrong), SHOWN)
        doubted = self.findings.iloc[list(self.doubted)]
        parts += _table("In doubt", doubted, "Why it is not accused", DOUBT)
        parts += _lines("Lines in doubt", _quotes(doubted), SHOWN)
        return parts + _lines("Rows not read", [(x, self.unread[x]) for x in self.unread_rows], SHOWN // 2)

    def _left_undone(self) -> list[str]:
        undone = {
            "nothing could be checked closely enough": not self.checked,
            f"{_count(len(self.unread_rows), 'table row')} could not be read for certain": self.unread_rows,
            f"{_count(len(self.doubted), 'figure')} would need an unusual method": self.doubted,
            f"{_count(len(self.not_refitted), 'model')} could not be held to the data": self.not_refitted,
        }
        return [reason for reason, applies in undone.items() if applies]

    def _contents(self) -> list[Table]:
        """What was audited: each model, where it stands, and which of its tables were read."""
        rows = [
            (
                number,
                PROGRAMS.get(x["program"].iloc[0], x["program"].iloc[0]),
                f"{x['line'].min()} to {x['line'].max()}",
                len(x),
                ", ".join(x["table"].unique()).replace("_", " "),
            )
            for number, x in islice(self.findings.dropna(subset="line").groupby("run"), SHOWN)
        ]
        frame = pd.DataFrame(rows, columns=["Model", "Source", "Lines", "Figures", "Tables"])
        return [Table("What was read", frame, {"Model": "d", "Figures": "d"})] if rows else []

    def to_dict(self) -> dict[str, Any]:
        """Every finding, in plain values. An unbounded end of a range is None."""
        findings = self.findings.replace([math.inf, -math.inf], math.nan).astype(object)
        return {
            "name": self.name,
            "outcome": self.outcome,
            "ok": self.ok,
            "checked": self.checked,
            "programs": list(self.programs),
            "suspect": self.suspect._asdict() if self.suspect else None,
            "suspects": [[suspect._asdict() for suspect in group] for group in self.suspects],
            "notes": list(self.notes),
            "findings": findings.where(findings.notna(), None).to_dict("records"),
            "unread": [{"line": line, "text": text} for line, text in sorted(self.unread.items())],
            "unread_rows": list(self.unread_rows),
            "doubted": list(self.doubted),
            "not_refitted": list(self.not_refitted),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def _with(self, verdict: str) -> pd.DataFrame:
        return self.findings[self.findings["verdict"] == verdict]


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _accusation(group: Sequence[Suspect]) -> str:
    def change(suspect: Suspect) -> str:
        where = ", ".join(filter(None, [suspect.model, f"line {suspect.line}" if suspect.line else ""]))
        where = f" ({where})" * bool(where)
        return f"{suspect.figure}{where} is printed as {suspect.printed} and should be {suspect.fits}"

    if len(group) == 1:
        return f"One changed figure explains it: {change(group[0])}."
    changes = "; or ".join(map(change, group))
    return f"One changed figure explains it, but the printout cannot tell which: {changes}."


def _quotes(findings: pd.DataFrame) -> list[tuple[int, str]]:
    quoted = findings.dropna(subset="line").drop_duplicates(["line", "quote"])
    return list(zip(quoted["line"], quoted["quote"], strict=True))


def _lines(title: str, lines: Sequence[tuple[int, str]], most: int) -> list[Table]:
    frame = pd.DataFrame(lines[:most], columns=["Line", "Text"])
    return [Table(title, frame, {"Line": "d"}, note=_more(len(lines), most, "lines"))] if lines else []


def _table_or_counts(title: str, findings: pd.DataFrame, last: str, note: str = "") -> list[Table]:
    if len(findings) <= SHOWN:
        return _table(title, findings, last, note)
    counts = findings["relation"].value_counts().rename_axis(last).to_frame("Figures")
    return [Table(f"{title}, counted", counts, {"Figures": "d"}, literal=True, note=note)]


def _table(title: str, findings: pd.DataFrame, last: str, note: str = "") -> list[Table]:
    shown = findings.head(SHOWN)
    columns = {
        "Line": shown["line"],
        "Model": shown["model"],
        "Figure": shown["figure"],
        "Printed": shown["printed"],
        "Feasible": [_range(*row) for row in zip(shown["low"], shown["high"], shown["printed"], strict=True)],
        last: shown["relation"],
    }
    notes = [note, _more(len(findings), len(shown), "figures")]
    frame = pd.DataFrame(columns).reset_index(drop=True).replace("", None).dropna(axis=1, how="all")
    return [Table(title, frame, {"Line": "d"}, note=" ".join(filter(None, notes)))] if len(shown) else []


def _range(low: float, high: float, printed: str) -> str:
    """To one more digit than was printed, unless the ends are themselves figures that could be printed."""
    finite = [end + 0.0 for end in (low, high) if math.isfinite(end)]
    if not finite:
        return "" if math.isnan(low) else "any"
    fraction = printed.replace(",", ".").partition(".")[2]
    decimals = len(fraction) + any(round(end, len(fraction)) != end for end in finite)
    # −2.396149 must not be shown as −2.39615, which would seem to round to another figure.
    while len(fraction) < decimals < len(fraction) + 4 and _looks_like_a_tie(finite, decimals, len(fraction)):
        decimals += 1
    size = max(map(abs, finite))
    plain = "e" not in printed.lower() and (size == 0 or 10.0**-decimals <= size < 1e12)
    shown = [format(end, f".{decimals}f" if plain else ".3e") for end in finite]
    if len(shown) == 1:
        return f"at most {shown[0]}" if math.isinf(low) else f"at least {shown[0]}"
    return " to ".join(dict.fromkeys(shown))


def _looks_like_a_tie(ends: Sequence[float], decimals: int, printed: int) -> bool:
    first, *others = {f"{end:.{decimals}f}" for end in ends}
    return not others and first[printed - decimals :].rstrip("0") == "5"


def _more(total: int, shown: int, things: str) -> str:
    return f"The first {shown} of {total:,} {things}. The JSON form has them all." if total > shown else ""
