"""From relations that hold or fail to a verdict on each figure."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from .figures import Figure, Formula, Relation
from .intervals import Interval, between, ends, is_bounded, overlap
from .relations.limits import BY_SHAPE
from .suspects import OutOfEffort, Search, as_interval, as_printed, connected, in_all

CONSISTENT, INCONSISTENT, NOT_CHECKABLE = "consistent", "inconsistent", "not checkable"
REFITTED = "refitted from the data"

# How many relations each search may try. Beyond that the verdicts stand, with fewer suspects and ranges.
EFFORT_FOR_SUSPECTS = 12_000
EFFORT_FOR_RANGES = 4_000


@dataclass(frozen=True)
class Verdict:
    verdict: str
    relation: str
    low: float = math.nan
    high: float = math.nan


@dataclass
class Judgement:
    verdicts: dict[Figure, Verdict] = field(default_factory=dict)
    #: For each separate slip, the figures of which any one could explain it, and the values that fit.
    suspects: list[dict[Figure, tuple[str, str]]] = field(default_factory=list)
    #: The figures whose relations hold only if digits were cut off, and not rounded.
    cut: list[Figure] = field(default_factory=list)
    #: Those that fit only a rare method, with the reason. They are neither passed nor accused.
    doubted: dict[Figure, str] = field(default_factory=dict)


def judge(
    figures: Iterable[Figure], relations: Sequence[Relation], refitted: Mapping[Figure, Interval]
) -> Judgement:
    relations = [r for r in relations if r.text not in BY_SHAPE or not refitted.keys() >= {*r.involved}]
    doubts = _doubts(relations)
    doubted = {relation.target: why for relation, why in doubts.items()}
    relations = [replace(r, excuse=doubts[r]) if r in doubts else r for r in relations]
    # A refit cannot tell which test a p in doubt came from.
    refitted = {x: value for x, value in refitted.items() if not (x.key == "p" and x in doubted)}
    refits = [Relation(REFITTED, figure, Formula(value.__pos__)) for figure, value in refitted.items()]
    allowed = {relation: relation.allowed() for relation in (*refits, *relations) if not relation.excuse}
    failed = {relation for relation, value in allowed.items() if not overlap(relation.target.interval, value)}
    binding: dict[Figure, list[Relation]] = defaultdict(list)
    for relation in allowed:
        for figure in relation.involved:
            binding[figure].append(relation)

    judgement = Judgement(
        cut=list(dict.fromkeys(x.target for x in allowed if _needs_cutting(x, x in failed))),
        doubted=doubted,
        verdicts={figure: Verdict(NOT_CHECKABLE, why) for figure, why in doubted.items()},
    )
    wrong = {relation.target: allowed[relation] for relation in refits if relation in failed}
    for figure, value in wrong.items():
        judgement.verdicts[figure] = Verdict(INCONSISTENT, REFITTED, *ends(value))
        judgement.suspects += [{figure: as_printed(figure, value)}] * (len(wrong) == 1)
    # Nothing can be calculated from an impossible figure, so its other relations blame no one.
    impossible = {
        r.target
        for r in failed
        if not r.inputs and not overlap(r.target.interval, between(*r.target.possible))
    }
    failures = [
        r
        for r in relations
        if r in failed and wrong.keys().isdisjoint(r.involved) and impossible.isdisjoint(r.inputs)
    ]
    search = Search(EFFORT_FOR_SUSPECTS)
    for group in connected(failures):
        if repairs := _repairs(group, binding, failed, search):
            judgement.suspects.append(repairs)
        _blame(group, repairs, allowed, judgement)

    # Where one figure alone is to blame, the others are judged as if it had been put right.
    alone = [item for group in judgement.suspects if len(group) == 1 for item in group.items()]
    mended = {figure: as_interval(figure, fits) for figure, fits in alone}
    for relation in {relation for figure in mended for relation in binding[figure]}:
        allowed[relation] = relation.allowed(mended)
        failed.discard(relation)

    excuses = {x: f'{r.excuse}; "{r.text}" need not hold' for r in relations if r.excuse for x in r.involved}
    search = Search(EFFORT_FOR_RANGES, mended)
    for figure in figures:
        if figure in judgement.verdicts:
            continue
        holding = [relation for relation in binding[figure] if relation not in failed]
        if holding and _is_pinned(figure, holding, allowed, mended):
            verdict = _consistent(figure, holding, allowed, search)
        elif holding and (figure.is_bound or figure not in excuses):
            why = (
                "the bound holds, as a looser one would"
                if figure.is_bound
                else "another leading digit could not be ruled out"
            )
            verdict = Verdict(NOT_CHECKABLE, why, *_tightest(figure, holding, allowed)[1])
        elif binding[figure] and not holding:
            verdict = Verdict(NOT_CHECKABLE, "it is tied only to an inconsistent figure")
        else:
            verdict = Verdict(
                NOT_CHECKABLE, excuses.get(figure, "nothing else in the printout constrains it")
            )
        judgement.verdicts[figure] = verdict
    return judgement


def _doubts(relations: Sequence[Relation]) -> dict[Relation, str]:
    """Beside a sure failure, a near miss is no doubt of its own: it helps to find the wrong figure."""
    doubts = {relation: why for relation in relations if (why := relation.doubt())}
    accused = {figure for r in relations if doubts and r.accuses() for figure in r.involved}
    return {relation: why for relation, why in doubts.items() if accused.isdisjoint(relation.involved)}


def _needs_cutting(relation: Relation, fails: bool) -> bool:
    """A figure that a person typed may have been cut, so its relation holds. A program's may not."""
    if fails:
        return relation.holds({figure: figure.if_cut for figure in relation.involved})
    return relation.target.is_typed and not relation.holds({x: x.if_rounded for x in relation.involved})


def _is_pinned(
    figure: Figure,
    holding: Sequence[Relation],
    allowed: Mapping[Relation, Interval],
    mended: Mapping[Figure, Interval],
) -> bool:
    """Whether every other leading digit would be impossible, or break one of the figure's relations."""
    if figure.is_bound:
        return False
    digits = Decimal(figure.digits).as_tuple().digits
    leading, unit = digits[0], math.copysign(10.0 ** (figure.place + len(digits) - 1), figure.number)
    printed = figure.if_cut if figure.is_typed else figure.interval
    fed = [r for r in holding if figure in r.inputs or r.alternative or r.stretches]
    own = [allowed[relation] for relation in holding if relation not in fed]

    def is_caught(first: int, last: int) -> bool:
        """For all the digits from first to last at once. False may only mean that the range is too wide."""
        changed = printed + between(*sorted((digit - leading) * unit for digit in (first, last)))
        if not all(overlap(changed, value) for value in (*own, between(*figure.possible))):
            return True
        trial = {**mended, figure: changed}
        return not all(relation.holds_at_a_stretch(trial) for relation in fed)

    # A 10 carries: 0.946 becomes 1.046.
    sides = (range(leading + 1, 11), range(leading - 1, -1, -1))
    return all(is_caught(side[0], side[-1]) or all(is_caught(x, x) for x in side) for side in sides if side)


def _repairs(
    group: list[Relation],
    binding: Mapping[Figure, list[Relation]],
    failed: Container[Relation],
    search: Search,
) -> dict[Figure, tuple[str, str]]:
    """Each figure that could explain all these failures and cause no other, with the values that would."""
    repairs = {}
    try:
        for figure in in_all(group):
            others = [relation for relation in binding[figure] if relation not in failed]
            if values := search.repair(figure, group + others):
                repairs[figure] = values
    except OutOfEffort:
        return {}
    return repairs


def _blame(
    group: list[Relation],
    repairs: Mapping[Figure, tuple[str, str]],
    allowed: Mapping[Relation, Interval],
    judgement: Judgement,
) -> None:
    """Blame the suspects or, if there is none, the figure that each failing relation is about."""
    for figure, (low, high) in repairs.items():
        own = next((relation for relation in group if relation.target is figure), group[0])
        judgement.verdicts[figure] = Verdict(INCONSISTENT, own.text, float(low), float(high))
    for relation in [] if repairs else group:
        feasible = _possible_part(relation.target, allowed[relation])
        judgement.verdicts[relation.target] = Verdict(INCONSISTENT, relation.text, *feasible)


def _possible_part(figure: Figure, value: Interval) -> tuple[float, float]:
    (low, high), (least, most) = ends(value), figure.possible
    return (max(low, least), min(high, most)) if low <= most and least <= high else (math.nan, math.nan)


def _tightest(
    figure: Figure, holding: Sequence[Relation], allowed: Mapping[Relation, Interval]
) -> tuple[Relation | None, tuple[float, float]]:
    """Of the relations that give this figure, the refit or else the one that leaves least room."""
    own = [relation for relation in holding if relation.target is figure and is_bounded(allowed[relation])]
    ranges = {
        relation: _possible_part(figure, _every_shape(relation) or allowed[relation]) for relation in own
    }
    if not ranges:
        return None, (math.nan, math.nan)
    return min(ranges.items(), key=lambda x: (x[0].text is not REFITTED, x[1][1] - x[1][0]))


def _every_shape(relation: Relation) -> Interval | None:
    """Limits may lean or be Wald's, so the range that is shown takes in both."""
    if not (relation.text in BY_SHAPE and relation.alternative):
        return None
    both = [*ends(relation.formula.value()), *ends(relation.alternative.value())]
    return between(min(both), max(both))


def _consistent(
    figure: Figure, holding: list[Relation], allowed: Mapping[Relation, Interval], search: Search
) -> Verdict:
    """The range comes from the figure's tightest relation, or else from those that it feeds.

    A rule of thumb is too loose to speak for the others.
    """
    own, (low, high) = _tightest(figure, holding, allowed)
    if own and (
        len(holding) == 1 or (own.text not in BY_SHAPE and _is_pinned(figure, [own], allowed, search.mended))
    ):
        return Verdict(CONSISTENT, own.text, low, high)
    feeding = [
        relation for relation in holding if relation.target is not figure and is_bounded(allowed[relation])
    ] or holding
    with suppress(OutOfEffort):
        if search.effort > 0:
            low, high = map(float, search.extent(figure, holding[:4]))
    return Verdict(CONSISTENT, feeding[0].text, low, high)
