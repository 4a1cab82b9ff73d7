"""Results in running text, in English or Chinese: "OR 2.3, 95% CI 1.2–4.4, p = 0.01"."""

import re
from collections.abc import Iterator

from ..figures import Fit, Row, Run
from ..intervals import uncut
from .certainty import doubt_readings
from .headings import EFFECTS, INTERVAL, LEVEL, RATIO
from .methods import NEARBY, ON_THE_LOG_SCALE, allow_methods, allow_other_tests, best_reading, settle_limits
from .text import NUMBER, Span, Text

_IS = r"(?:[\s,:=值为是]|分别|\b(?:of|was|is)\b){0,8}+"
_EQUALS = r" ?值? ?[=:为]\s{0,3}+"
_SHORT_FORM = r"(?: ?[(\[][A-Za-z0-9% ]{2,9}[)\]])?"
_BETWEEN = r"\s{0,2}+(?:--?|~|,|;|to|and)\s{0,2}+"
#: How each figure is written. {key} is a figure.
PHRASES = (
    rf"(?:{RATIO})\^?值?{_SHORT_FORM}(?: (?:for|of|in|with) [^.;\n]{{1,100}}? (?:was|is))?{_IS}"
    r"{odds_ratio}(?: per [^,;()\[\]]{1,30}+)?",
    rf"(?:{LEVEL}[\s的-]{{0,2}}+)?(?:{INTERVAL})(?: ?{LEVEL})?{_SHORT_FORM};?{_IS}"
    rf"[(\[]?{{lower}}{_BETWEEN}{{upper}}[)\]]?",
    rf"[(\[]{{lower}}{_BETWEEN}{{upper}}(?=[)\],;])[)\]]?",
    r"p(?:[ -]?value)? ?值?\s{0,2}+(?:=\s{0,2}+|(?=[<>])){p}(?!-[0-9])",  # not 7.10-8, for 7 × 10⁻⁸
    rf"(?:b|β|beta|回归系数){_EQUALS}{{estimate}}",
    rf"(?:se|s\.e\.|标准误){_EQUALS}{{se}}",
    rf"z{_EQUALS}{{z}}",
    rf"(?:wald ?)?(?:[χx]\^?2|chi[ -]?squared?|chi2|x-squared) ?"
    rf"(?:\({{df}}(?:, ?n ?= ?[0-9,]{{1,9}})?\))?{_EQUALS}{{wald}}",
    rf"wald(?: ?\({{df}}\))?{_EQUALS}{{wald}}",
    rf"(?:df|自由度){_EQUALS}{{df}}",
    rf"(?-i:F) ?\({{df1}}, ?(?P<df2>[0-9.]{{1,9}}(?<!\.))\){_EQUALS}{{f}}",
)
#: Not a percentage, nor the first piece of a number that a PDF has broken, as in "20 7.02" or "0. 029".
_IS_ALL_OF_IT = rf"(?! ?%| (?!{LEVEL})\.?[0-9])"
_PHRASES = [
    re.compile(re.sub(r"\{([a-z]\w*)\}", lambda key: rf"(?P<{key[1]}>{NUMBER}){_IS_ALL_OF_IT}", phrase), re.I)
    for phrase in PHRASES
]
#: A median odds ratio is a variance in disguise.
_OPENING = re.compile(
    rf"(?<![a-z0-9])(?<!median )(?:{RATIO}"
    r"|(?:b|β|beta|z|[χx]\^?2|x-squared|chi2|chi[ -]?squared?|wald|f)(?![a-z])"
    r"|回归系数)",
    re.I,
)
#: In a list such as "2.3 (1.2-4.4) and 1.5 (1.1-2.0)", only the first is called an odds ratio.
_NEXT_IN_A_LIST = re.compile(
    rf" ?(?:[、,和及]|,? ?and) ?(?P<odds_ratio>{NUMBER})(?= ?[(\[](?:9\d ?%|[0-9.]++ ?[-~,t]))"
)
_SEPARATOR = re.compile(r"(?:[ ,;:]|\n {0,80}+|\band |\bwith an? ){0,6}+")


def read_sentences(text: Text) -> list[Run]:
    """One run holds them all, since a sentence does not say which model it is about."""
    run = Run("sentence", fits=[Fit()], cannot_refit="a sentence does not state its model")
    level, end = 0.95, 0
    for opening in _OPENING.finditer(text.text):
        matches = list(_phrases_from(text, opening.start())) if opening.start() >= end else []
        while matches:
            spans = {key: match.span(key) for match in matches for key, x in match.groupdict().items() if x}
            if not _is_a_result(set(spans)):
                break
            start, end = matches[0].start(), matches[-1].end()
            if stated := re.search(
                r"(?<![0-9.])([89][0-9](?:\.[0-9]{1,2})?) ?(?:%|per ?cent)", text[start, end]
            ):
                level = float(stated[1]) / 100  # later intervals often leave it out
            row = _row(text, spans, level)
            allow_methods([row], text[max(start - NEARBY, 0), end + NEARBY])
            notes = settle_limits([row])
            run.notes += doubt_readings(text, [row], text[max(start - 40, 0), end]) or notes
            run.fits[0].tables["sentences"].append(row)
            text.lines_of_prose.update(range(text.line(start), text.line(end - 1) + 1))
            listed = (
                _NEXT_IN_A_LIST.match(text.text, end)
                if spans.keys() == {"odds_ratio", "lower", "upper"}
                else None
            )
            matches = list(_phrases_from(text, end, listed)) if listed else []
    allow_other_tests(text, run.fits[0].tables["sentences"])
    return [run]


def _phrases_from(text: Text, position: int, first: re.Match[str] | None = None) -> Iterator[re.Match[str]]:
    """Phrases with only punctuation between them, up to the first that repeats a figure."""
    seen: set[str] = set()
    start = position
    while True:
        starts = [position, position + 1] if seen and text[position, position + 1] in "([" else [position]
        found = (phrase.match(text.text, x) for x in starts for phrase in _PHRASES)
        match = first if first and not seen else next(filter(None, found), None)
        keys = {key for key, x in match.groupdict().items() if x} if match else set()
        is_another = "p" in seen and keys & EFFECTS and text[start, position].endswith("and ")
        if not match or keys & seen or is_another:
            return
        yield match
        seen |= keys
        if len(re.findall(r"[)\]]", said := text[start, match.end()])) > len(re.findall(r"[(\[]", said)):
            return  # the bracket that held the result is closed
        position = _SEPARATOR.match(text.text, match.end()).end()  # type: ignore[union-attr]


def _is_a_result(keys: set[str]) -> bool:
    if keys & {"odds_ratio", "estimate"}:
        return len(keys) > 1 and ("odds_ratio" in keys or "se" in keys) and "f" not in keys
    return keys in ({"wald", "df", "p"}, {"f", "df1", "df2", "p"})


def _row(text: Text, spans: dict[str, Span], level: float) -> Row:
    def read(renamed: dict[str, str]) -> list[Row]:
        figures = (text.figure(renamed.get(key, key), span, uncut) for key, span in spans.items())
        cells = {figure.key: figure for figure in figures if figure}
        return [Row("", cells, level=level, wald_limits=False, wald_test=False)]

    if not spans.keys() & {"odds_ratio", "estimate"}:
        return read({"wald": "statistic"})[0]
    # A chi-square beside an odds ratio need not be Wald's, unless its standard error is there too.
    scales = [{}, ON_THE_LOG_SCALE] if "estimate" in spans else [{}, {"se": "se_odds_ratio"}]
    tests = [{}, {"wald": "z"}] if "se" in spans else [{"wald": "statistic"}]  # some call z "Wald"
    return best_reading(read, [scale | test for test in tests for scale in scales])[0]
