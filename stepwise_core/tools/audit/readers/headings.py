"""What the columns of a coefficient table are, judged by its heading line, in English or Chinese."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from .cells import split_cells
from .layout import Layout, Shape
from .text import HAS_DECIMAL

LEVEL = r"[0-9]{2}(?:\.[0-9]{1,2})? ?(?:%|per ?cent)"
# In small letters, "or" is a heading only in a cell of its own, and a name only in "(or = ".
RATIO = (
    r"exp ?[(\[] ?(?:b|β|est|coef|estimate) ?[)\]]|odds?[ _.-]{0,2}ratios?|(?-i:(?:[aAcCuUm]|[aA]dj)?ORs?)"
    r"|(?:^|(?<=[\t,;|])|(?<=  ))[ac]?or(?=$|[\t,;|]|  )|(?<=\()or(?= ?=)|优势比|比值比|优比|发生比率?"
)
INTERVAL = (
    r"c\. ?i\.?|[cw]?cis?|cl|conf(?:\.|idence)? ?(?:int(?:ervals?|\.)?|limits)|limits"
    r"|置信区间|可信区间|置信限"
)
_OF = rf"(?: ?(?:for|of) (?:the )?(?:{RATIO}|b|β)| OR(?=\s*+$))?"
_BOUND = rf"(?:[ _.]?(?:bound|limit|ci|cl))?(?: of (?:the )?{LEVEL} ?(?:{INTERVAL}))?"
_NOTE = r"(?-i:[a-e1-3](?:, ?[a-e])*+| [a-e](?=$|[\t|]| \())?"  # the marks of footnotes
HEADINGS = {
    "lower": rf"(?:{LEVEL} ?)?(?:ci[ _.]?|or[_.]?)?(?:lower|low|lcl|lci|ll|lb|下限){_BOUND}|conf\.low"
    rf"|\[0\.0[0-9]{{1,3}}|[25](?:\.5)? ?%",
    "upper": rf"(?:{LEVEL} ?)?(?:ci[ _.]?|or[_.]?)?(?:upper|high|ucl|uci|ul|ub|上限){_BOUND}|conf\.high"
    rf"|0\.9[0-9]{{1,3}}\]|97\.5 ?%",
    "limits": rf"(?:{LEVEL}[ -]{{0,2}})?(?:wald )?(?:{INTERVAL})(?: ?{LEVEL}(?! ?[cw]))?{_OF}{_NOTE}",
    "odds_ratio": rf"(?:{RATIO}){_NOTE}",
    "p": r"pr? ?\(? ?> ?(?:[zt]|chi-?sq(?:uare)?|卡方)\)?"
    r"|p(?:[ ._-]{0,2}val(?:ue)?s?[a-e]?|(?-i:(?<=P)[a-e]))?"
    r"|sig\.?|significance|显著性?水平|显著性|顯著性",
    "se": r"s\. ?e[.,]?|se(?: ?\((?:b|β|coef)\)| b| coef)?|(?:std\.?|standard)[ _]?err(?:or|\.)?s?"
    r"|error|标准 ?误差?|sb",
    "z": r"(?:wald )?z(?:[ ._-]?(?:value|score|stat(?:istic)?))?|(?<!wald )statistic",
    "t": r"t(?:[ ._-]?(?:value|stat(?:istic)?))?",
    "wald": r"(?:wald(?:'s)?[ _]?)?(?:chi[ -]?sq(?:uared?)?|chi2|[χx]\^?2|卡方)"
    r"|wal[ds](?:[ -]statistics?| test)?|瓦尔德",
    "df": r"d\.?f\.?|自由度",
    "estimate": r"(?:regression |parameter )?(?:coef(?:f|ficients?)?\.?|estimates?)|log ?\(or\)"
    r"|log[ -]odds|b|β|beta|(?:偏?回归)?系数|估计",
    "other": r"r|vif|标准化回归系数",
}
_HEADING = re.compile(
    "(?<![a-z0-9])(?:" + "|".join(f"(?P<{kind}>{text})" for kind, text in HEADINGS.items()) + ")(?![a-z0-9])",
    re.I,
)
_FILLER = re.compile(
    rf"{LEVEL}|adjusted|unadjusted|crude|robust|adj|value|[\W_值的]|统计量|调整后?|\b[a-e1-9]\b", re.I
)
LIMITS = {"lower", "upper"}
EFFECTS = {"estimate", "odds_ratio"}


def is_heading(cell: str) -> bool:
    """Whether it holds headings that the audit knows, and nothing else."""
    return bool(_HEADING.search(cell)) and not _unexplained(cell)


def kinds_in(heading: str) -> list[str]:
    return [str(match.lastgroup) for match in _HEADING.finditer(heading)]


def has_headings(line: str) -> bool:
    """Two or more, and no figure. A confidence level is no figure."""
    if len(line) > 600 or len(set(kinds_in(line)) - {"other"}) < 2:
        return False
    return not HAS_DECIMAL.search(re.sub(LEVEL, "", _HEADING.sub("", line)))


def kind_of(heading: str) -> str | None:
    """The kind of figure under a heading that names one and nothing else. "OR 95% CI" names limits."""
    return kinds_in(heading)[-1] if is_heading(heading) else None


def _unexplained(heading: str) -> str:
    return _FILLER.sub("", _HEADING.sub(" ", heading))


def confidence_level(heading: str, above: str) -> float:
    if match := re.search(r"\[(0\.0[0-9]{1,3})", heading):
        return 1 - 2 * float(match[1]) if float(match[1]) > 0 else 0.95
    if re.search(r"(?<![0-9.])5 ?%", heading):
        return 0.9
    pattern = r"(?<![0-9.])(?!97\.5 ?%(?! ?C))([5-9][0-9](?:\.[0-9]{1,2})?) ?%"
    named = pattern + r" ?(?:[Cc]|Wald|置信|可信)"
    match = re.search(named, heading) or re.search(named, above) or re.search(pattern, heading)
    return float(match[1]) / 100 if match else 0.95


def read_heading(line: str) -> Layout | None:
    """The layout of the table that this line heads, if it holds coefficients, limits or chi-square tests."""
    if not has_headings(line) and kinds_in(line[:600]).count("odds_ratio") < 2:
        return None
    commas = line.count(",") > max(line.lower().count("s.e,"), 1) and ", " not in line
    unindented = re.sub(r"^\t++(?=  | ?\|)", "", line)  # tabs that only indent a table part no cells
    delimiter = next((mark for mark in "\t|;" if mark in unindented), "," if commas else "  ")
    headings = [re.sub(" +", " ", line[a:b]) for a, b in split_cells(line, delimiter, (0, len(line)))]
    if delimiter == "|" and len(headings) == 2 or headings[0].isalpha() and kind_of(headings[0]) in LIMITS:
        headings[0] = ""  # Stata puts the response here, which may be called "p" or "low"
    cells = [_kinds_of_cell(heading, delimiter) for heading in headings]
    first = next((position for position, cell in enumerate(cells) if cell), None)
    if first is None:
        return None
    unknown = [not cell and bool(heading.strip()) for heading, cell in zip(headings, cells, strict=True)]
    cells = _spell_out_limits(_without_strays(cells, unknown))
    unknown = [not cell and bool(_unexplained(x)) for x, cell in zip(headings, cells, strict=True)]
    if delimiter == "  ":  # where single spaces may part columns, a strange word is one
        unknown[first + 1 :] = [
            bool(_unexplained(x)) and not EFFECTS & {*cell}
            for x, cell in zip(headings[first + 1 :], cells[first + 1 :], strict=True)
        ]
        cells = [[] if strange else cell for cell, strange in zip(cells, unknown, strict=True)]
    flat = tuple(chain(*cells))
    kinds = set(flat) - {"other"}
    may_hold_limits = "odds_ratio" in kinds and not kinds & LIMITS and delimiter != "  "  # "2.3 (1.2-4.4)"
    if not (
        kinds & EFFECTS
        and len(kinds - {"df"}) + may_hold_limits > 1
        or kinds in (LIMITS, {"wald", "df", "p"})
    ):
        return None
    if not kinds & EFFECTS and any(unknown[first:]) or kinds == LIMITS and "97.5" not in line:
        return None
    one_cell = [tuple(cell) for cell in cells]
    two_cells = [
        part for cell in one_cell for part in ([cell[:1], cell[1:]] if {*cell} == LIMITS else [cell])
    ]
    with_limits = [(*cell, "lower", "upper") if cell == ("odds_ratio",) else cell for cell in one_cell]
    ways = [[()] * (first == 0) + way for way in (one_cell, two_cells, *[with_limits] * may_hold_limits)]
    if any(unknown[first:]):
        return Layout((), typed=True, delimiter=delimiter, columns=ways)
    shorter = [
        tuple(kind for kind in flat if kind not in absent)
        for absent in (LIMITS, LIMITS | {"odds_ratio", "other"})
    ]
    shapes = [flat, *_short_rows(flat), *(x for x in shorter if "df" in x and x == flat[: len(x)])]
    return Layout(
        [shape for shape in dict.fromkeys(shapes) if len(shape) > 1],
        typed=True,
        delimiter=delimiter,
        columns=ways if delimiter != "  " or any(unknown[1:]) else (),
        intercept_shapes=[shape for shape in shorter if len(shape) > 1],
    )


def _kinds_of_cell(heading: str, delimiter: str) -> list[str]:
    """ "Multivariable OR" is an odds ratio, and so is "OR for death (95% CI)". "p for trend" is not p."""
    kinds, match = kinds_in(heading), _HEADING.search(heading)
    if (
        not match
        or kinds[0] == "estimate"
        and re.search(r"(?i)(?<!un)standardi[sz]ed|correlation|(?<![非未])标准化", heading)
    ):
        return []
    if delimiter != "  " and kinds == ["wald", "p"] and not re.search("[(,/;]", heading):
        return ["p"]  # "Wald p value"
    is_one_cell = delimiter != "  " or kinds == ["odds_ratio", "limits"] and heading.endswith(")")
    if is_one_cell and {"odds_ratio", "limits"} <= set(kinds):
        return (
            [kind for kind in kinds if kind in ("odds_ratio", "limits", "p")]
            if _unexplained(heading)
            else kinds
        )
    if delimiter != "  " and kinds == ["limits"] and re.search(r"[(\[]$", heading[: match.start()]):
        return kinds if is_heading(heading) else []  # "Relative risk (95% CI)" is another measure's
    if len(kinds) == 1 and kinds[0] in ("estimate", "other", "t", *LIMITS) and len(match[0]) < 5:
        return kinds if is_heading(heading) else []  # "Group B", "Low risk"
    return [] if _unexplained(heading[match.start() :]) else kinds


def _without_strays(cells: list[list[str]], unknown: list[bool]) -> list[list[str]]:
    """A p that follows columns of counts or means tests those. A Beta beside B and t is standardised."""
    flat = list(chain(*cells))
    spare_p = flat.count("p") > max(map(flat.count, EFFECTS))
    after_others = [k for k, cell in enumerate(cells) if cell == ["p"] and k > 1 and unknown[k - 1]]
    is_unclear = bool(after_others) and flat[0] == "p" != flat[-1] and not spare_p  # whose each p is
    result: list[list[str]] = []
    for position, cell in enumerate(cells):
        seen = list(chain(*result))
        stray_p = cell == ["p"] and (position in after_others or is_unclear or spare_p and not seen)
        beta = cell == ["estimate"] and seen == ["estimate", "se"] and flat.count("se") == 1
        stray_t = cell == ["t"] and not seen  # an allele, or a group
        result.append(["other"] if stray_p or stray_t or beta or cell == ["p"] == seen[-1:] else cell)
    return result


def _spell_out_limits(cells: list[list[str]]) -> list[list[str]]:
    """A "95% CI" is two columns, unless "Lower" follows. In "OR, OR 95% CI" the second OR is none."""
    explicit = any("lower" in cell for cell in cells)
    kinds = [*chain(*cells)]
    result: list[list[str]] = []
    position, open_ratio = 0, False
    for cell in cells:
        result.append([])
        for kind, following in pairwise([*cell, ""]):
            position += 1
            names_limits = kind == "odds_ratio" and open_ratio and following in ("limits", *LIMITS)
            repeated = result[-1] == [kind]  # "Estimate (B)", "Odds ratio [Exp(B)]"
            if kind == "limits":
                result[-1] += [] if explicit or "upper" in result[-1][-1:] else ["lower", "upper"]
            elif not (names_limits or repeated):
                result[-1].append(kind)
            open_ratio = kind == "odds_ratio" or open_ratio and kind not in ("limits", "upper")
            open_ratio &= kind != "p" or "p" not in kinds[position:]  # else another model follows
    return result


def models_of(kinds: Sequence[str]) -> list[int]:
    """For each column, which of the models side by side it belongs to: a kind that comes again opens one."""
    starts = [0]
    for position, kind in enumerate(kinds):
        seen = kinds[starts[-1] : position]
        if kind in seen and kind != "other":
            # In "OR, CI, p, B, CI, p" and in "CI, OR, CI", the next model has already begun with its effect.
            last = max((place for place, x in enumerate(seen) if x in EFFECTS), default=0)
            after_limits = kind in LIMITS and "upper" in seen[:last]
            with_limits = (
                kind in seen[:last] and EFFECTS & {*seen[: seen.index(kind)]} and "upper" in seen[last:]
            )
            starts.append(
                starts[-1] + last if after_limits or with_limits and kind not in EFFECTS else position
            )
    return [bisect_right(starts, position) - 1 for position in range(len(kinds))]


def _short_rows(kinds: Shape) -> Iterator[Shape]:
    """Only some of the models; a level whose p is its factor's; and a factor, which has only a test."""
    numbers = models_of(kinds)
    models = [
        tuple(k for k, n in zip(kinds, numbers, strict=True) if n == model) for model in sorted({*numbers})
    ]
    yield from (tuple(chain(*models[first:])) for first in range(1, len(models) - 1))
    yield from models
    yield from (
        tuple(k for k in shape if k != "p")
        for shape in (kinds, *models)
        if "upper" in shape and "df" not in shape
    )
    if "df" in kinds:
        yield tuple(kind for kind in models[0] if kind in ("wald", "df", "p"))
