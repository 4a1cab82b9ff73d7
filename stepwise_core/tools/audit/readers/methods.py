"""Figures that people type do not say how they were made. Their shape has to tell."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from ..figures import Relation, Row, derive
from ..intervals import Interval, ends, overlap
from ..relations.limits import CENTRED, estimate_of, limit_relations, log_limits
from ..relations.rows import impossible_values, row_relations
from .text import Text

ON_THE_LOG_SCALE = {"lower": "estimate_lower", "upper": "estimate_upper"}
SAMPLE = 12  # rows enough to tell how a table is meant
BACKWARD_LEAN = 0.08  # of a half-width: profile limits seldom lean this far towards no effect
USUAL_LEAN = 0.01  # of a half-width: three in four profile intervals are further off centre than this


NEARBY = 500  # characters, within which a caption, a footnote or a sentence speaks of a result
_RESAMPLED = (
    r"boot-?strap|\bBCa\b|Bayesian(?! info)|credible (?:int|lim)|\bCrI\b|\bHPDI?\b"
    r"|posterior (?:mean|median|distribution|interval)|自助法|贝叶斯(?!信息|判别)"
)
_CORRECTED = (
    r"Bonferroni|\bHolm\b|Hochberg|\bFDR\b|false discovery|Tukey|[SŠ]id[aá]k|Dunnett|permutation test"
    r"|multipl(?:icity|e (?:comparisons|test))|多重(?:比较|检验)"
)
_ONE_SIDED = r"(?:one|1|single)[ -](?:sided|tail)|单[侧尾]"
_FOOTNOTE = re.compile(r" ?(?:[†‡§¶#]|for (?:the )?(?:trend|interaction|hetero)|[a-h](?=[\t|)]|$))", re.M)


def allow_methods(rows: Sequence[Row], around: str) -> None:
    """Allow for methods that no shape gives away, if the words `around` the rows name them."""
    resampled, corrected = (re.search(words, around, re.I) for words in (_RESAMPLED, _CORRECTED))
    exact = (row for row in rows[:SAMPLE] if (p := row["p"]) and not p.is_bound)
    two_sided = {*islice(filter(holds, exact), 2)}  # so that each row has another to speak for it
    is_stated = re.search(_ONE_SIDED, around, re.I)
    for row in rows:
        if corrected:
            row.p_excuse = f'the text speaks of "{corrected[0]}"'
        if resampled:  # perhaps of something else, such as the validation of an AUC
            row.limits_doubt = row.p_doubt = f'the text speaks of "{resampled[0]}"'
        if not (row.number("df") > 1 or row.number("df1") > 1):  # else it has no sides
            row.one_sided = "as stated" if is_stated else "no" if two_sided - {row} else "perhaps"


def allow_other_tests(text: Text, rows: Sequence[Row]) -> None:
    """A p with no statistic beside it may be about something else than its row's estimate."""
    bare = {
        row: p for row in rows if (p := row["p"]) and not row.cells.keys() & {"wald", "z", "statistic", "f"}
    }
    for row, other in chain(pairwise(rows), pairwise(reversed(rows))):
        if (p := bare.get(row)) and (theirs := other["p"]) and p.digits == theirs.digits and not p.is_bound:
            row.p_doubt = "a neighbouring result has the same p, which may be a whole factor's"
    for row, p in bare.items():
        end = (p.start or 0) + len(p.printed)
        if _FOOTNOTE.match(text.text, end) or text[end, end + 1] == "*" and p.number > 0.1:
            row.p_doubt = "the p has a footnote or a label, which may name another test"


def best_reading(
    read: Callable[[dict[str, str]], list[Row]], readings: Sequence[dict[str, str]]
) -> list[Row]:
    """The rows under whichever meaning of the columns lets most of them hold; of equals, the first.

    One slip cannot tip the choice, since it spoils its row under every meaning.
    """
    best: tuple[float, list[Row]] = (math.inf, [])
    for reading in readings:
        rows = read(reading)
        failing = sum(1 if failures(row) else 0.5 for row in rows[:SAMPLE] if not holds(row))
        failing += reading.get("z") == "t"  # it allows more than z does, so it must mend more than one row
        best = min(best, (failing, rows), key=lambda pair: pair[0])
        if not failing:
            break
    return best[1]


def relations_in(row: Row) -> Iterator[Relation]:
    return chain(row_relations(row, "table"), impossible_values(row))


def failures(row: Row) -> set[str]:
    return {relation.text for relation in relations_in(row) if relation.accuses()}


def holds(row: Row) -> bool:
    """With no failure, and no doubt either."""
    return all(relation.excuse or relation.holds() for relation in relations_in(row))


def settle_limits(rows: Sequence[Row]) -> list[str]:
    """Hold a row's limits to Wald's formula only where the table shows them to be Wald's. Returns notes."""
    limited = [row for row in rows if row["upper"] or row["estimate_upper"]]
    sample = limited[:SAMPLE]
    lopsided = [row for row in sample if _is_lopsided(row)]
    where = "".join(f" at line {x.line}" for row in lopsided[:1] for x in [*row.cells.values()][:1] if x.line)
    if are_additive(sample):
        for row in limited:
            row.wald_limits = True
        return [
            f"The limits{where} are equally far from the odds ratio, as OR ± 1.96 se would put them. "
            "They should be so on the log scale."
        ]
    # Each row is judged by the others, so that a slip in it cannot change the rule that it is held to.
    chances = {row: _chance_of_symmetry(row) for row in sample if row not in lopsided}
    intercepts = [*filter(None, (_extent(row) for row in limited if row.is_intercept))]
    leans = {row: _least_lean(row) for row in lopsided}
    for row in limited:
        row.lean_of_others = max((lean for other, lean in leans.items() if other is not row), default=0)
        row.intercept = intercepts[0] if len(intercepts) == 1 else None
        others = [chance for other, chance in chances.items() if other is not row]
        row.wald_limits |= math.prod(others) < 1e-3 and not {*lopsided} - {row}
    if any(not row.wald_limits and all(x.holds() for x in limit_relations(row, "table")) for row in lopsided):
        return [
            f"The limits{where} are not Wald limits. They lean as profile-likelihood or exact limits do, "
            "and were held to that shape."
        ]
    return []


def _extent(row: Row) -> tuple[float, float] | None:
    """The half-width and centre of its limits on the log scale, as wide as their digits allow."""
    lower, upper = log_limits(row)
    if not (lower and upper):
        return None
    low, high = max(ends(lower.value())[0], -99), min(ends(upper.value())[1], 99)
    return (high - low) / 2, (high + low) / 2


def _is_lopsided(row: Row) -> bool:
    return not all(x.excuse or x.holds() for x in limit_relations(replace(row, wald_limits=True), "table"))


def are_additive(rows: Sequence[Row]) -> bool:
    """Every odds ratio is midway between its limits, where the log scale would put some elsewhere.

    Profile limits are so now and then, and below 1 often, since their long arm is then the lower. So a row
    or two are no proof, unless their shape can hardly be a profile's.
    """
    sample = [row for row in rows if row["upper"]][:SAMPLE]
    lopsided = [row for row in sample if _is_lopsided(row)] if all(map(_is_additive, sample)) else []
    enough = 2 if any(row.number("odds_ratio") > 1 for row in lopsided) else 4
    leans_back = any(row.number("odds_ratio") > 1 and _least_lean(row) > BACKWARD_LEAN for row in lopsided)
    return (
        leans_back
        or len(lopsided) >= enough
        or any(CENTRED in failures(replace(row, wald_limits=False)) for row in lopsided)
    )


def _is_additive(row: Row) -> bool:
    lower, middle, upper = (row[key] for key in ("lower", "odds_ratio", "upper"))
    if not (lower and middle and upper) or lower.is_bound or upper.is_bound:
        return False
    return overlap((lower.if_rounded + upper.if_rounded) / 2, middle.if_rounded)


def _lean(row: Row) -> Interval | None:
    """How far its estimate is off centre, in half-widths."""
    lean = derive(lambda a, c, b: (a + c - 2 * b) / (c - a), *log_limits(row), estimate_of(row))
    return lean.value() if lean else None


def _least_lean(row: Row) -> float:
    return 0 if (lean := _lean(row)) is None else ends(abs(lean))[0]


def _chance_of_symmetry(row: Row) -> float:
    """Roughly how likely profile limits would be to look as symmetric as these, at the digits printed."""
    low, high = (0, math.inf) if (lean := _lean(row)) is None else ends(lean)
    return min(1, (high - low) / USUAL_LEAN) if math.isfinite(high - low) else 1
