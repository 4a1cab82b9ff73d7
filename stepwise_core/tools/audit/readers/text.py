"""Pasted text, made regular: its titles, its labelled figures, and a record of what has been read.

Every pattern here has bounded or possessive repeats, so reading takes linear time.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TypeAlias

from ..figures import COUNTS, Figure
from ..intervals import Interval, unround

Span: TypeAlias = tuple[int, int]

# A ">" that is joined to a word and not to the number closes a tag in a name: "<b>age</b> 0.804".
_START = r"(?:(?!(?<=[A-Za-z\"'/)])> )[<>]=? {0,2}|(?<![A-Za-z0-9_.]))(?:(?<![)%])[-+])?"
_END = r"(?![0-9]|\.[0-9])"
_EXPONENT = r"[eE][-+]?[0-9]{1,3}+"
_WHOLE = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}(?![0-9])|[0-9]{1,18}+)"
NUMBER = rf"{_START}(?>{_WHOLE}(?:\.[0-9]{{0,24}}+)?|\.[0-9]{{1,24}}+)(?:{_EXPONENT})?+{_END}"
DECIMAL = rf"{_START}(?>[0-9]{{0,18}}+\.[0-9]{{1,24}}+(?:{_EXPONENT})?+|[0-9]{{1,18}}+{_EXPONENT}){_END}"
INTEGER = rf"(?<![A-Za-z0-9_.,-]){_WHOLE}{_END}"
MISSING = r"(?<![^\s|])\.(?![^\s|])"
GAP = r"[\s|;\"]"
LINE_START = r"^[ \t|#*\"]*+"
HAS_DECIMAL = re.compile(DECIMAL)

BOILERPLATE = re.compile(
    r"[GFX]CONV=|Signif\. codes|changed by less than|The cut value is|\d:\d\d:\d\d"
    r"|^\W*+(?:[0-9]\. \W*+)?[pP] ?< ?0?\.[01]"
)
_LEVEL = r"0?\.0{1,4}[15]\b"  # of significance
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SIGNS = str.maketrans(
    "−–—‐‑‒│┃║’‘≤≥⩽⩾∼〜【】∗⁎", "------|||''<><>~~[]**", "\ufeff\u200b\u200e\u200f\u00ad\x00"
)
_TIDY = [
    (r"\x1b\[[0-9;]{0,20}+m", ""),  # a terminal's colours
    (r"^[ \t]{0,8}(?:##|#>|//)(?= |$)", ""),  # output kept as comments in a script or a knitted report
    (r"(?<=\|[zZtT]\|)(?=[0-9\[])", " "),  # a heading that a PDF has run into P>|z|
    (r"\\?\| ?([zZtT]) ?\\?\|(?<=>\|.\|)|(?<=> )\|([zZtT])\||(?<=>)\\\|([zZtT])\\\|", r"\1\2\3"),  # P>|z|
    (r"\\(?=[-+.()<>*_\[\]])|(?<![ \t])\*\*++|\*\*++(?! 2\))|<br ?/?>", ""),  # Markdown
    (r"(?<![\w*])\*([^\W\d][\w.]{0,4})\*", r"\1"),  # its italics, as in *p*
    (r"(?<=[0-9])(?: ?[×x*] ?10\^? ?| [Ee])(?=-[0-9])", "e"),
    (r"(?<=[0-9]e[-+]) {1,2}(?=[0-9])", ""),  # a tibble aligns its exponents
    (r"(?:(?<=[\t(~])|(?<=\t-))([0-9]{1,3}\.) (?=[0-9])", r"\1"),  # a scan's space after the point
    (r"(?<=[0-9])[·∙](?=[0-9])", "."),
    (r"(?<=[0-9]) ?[至到] ?(?=-?[0-9])", "~"),
    (r"(?<=[0-9]) ?to(?=[0-9])", " to "),
    (r"(?:(?<=[\t(\[=])|(?<=[\t(\[=] ))- (?=[0-9.])", "-"),  # a typesetter's space after a minus sign
    # In a PDF, SPSS's narrow "Step 1" wraps onto the next row.
    (r"^( {0,80}+)Step(  [^\n]{0,200}?\.[0-9][^\n]*+\n\1)([0-9]{1,3})(?=  )", r"\1Step \3\2"),
]


def regular(text: str) -> str:
    """One spelling for spaces, signs and line ends, and no markup."""
    if re.search(r"</t[dh]>\s*+(?:<t[dh][ >]|</tr>)", text, re.I):  # a web page's source, not a paste from it
        # Line breaks mean nothing inside a table. Around it they may be Markdown's, and set off its caption.
        parts = re.split(r"(?i)(?=<table\b)|(?<=</table>)", text)
        text = "".join(re.sub(r"\s++", " ", x) if re.search(r"(?i)</t[dh]>", x) else x for x in parts)
        text = re.sub(r"</t[dh]> ?(?=</tr>)", "", text, flags=re.I)
        text = re.sub(r"</(?:tr|p|div|h[1-6]|caption)>", "\n", text, flags=re.I)
        text = re.sub(r"</?[A-Za-z][^<>]{0,400}+>", " ", re.sub(r"</t[dh]>", "\t", text, flags=re.I))
    text = re.sub(
        r"&(?:lt|gt|amp|nbsp|minus|#[0-9]{2,4}|#x[0-9a-fA-F]{2,4});",
        lambda match: html.unescape(match[0]),
        text,
    )
    text = re.sub(rf"(?<=[0-9])[{_SUPERSCRIPTS}]++", "", text)  # a footnote mark must not become a digit
    text = re.sub(r"¼(?= ?[-−.0-9])", "=", text)  # as it comes out of some publishers' PDFs
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ")
    if not re.search(rf" ,(?!{_LEVEL})[-0-9.]", text):  # else the commas part cells
        text = re.sub(rf"(?<= ),(?={_LEVEL})", "<", text)  # as "<0.001" comes out of some publishers' PDFs
    for pattern, replacement in _TIDY:
        text = re.sub(pattern, replacement, text, flags=re.M)
    return text


def _with_decimal_points(text: str) -> str:
    """Decimal commas become points, if they outnumber the points. The length stays the same."""
    comma = re.compile(r"(?<![\w.,\"])(\"?[0-9]{0,18}+),(?=[0-9]{1,24}+(?![.]?[0-9]|,[0-9]))")
    thousands = len(re.findall(r"(?<![\w.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", text))
    if len(comma.findall(text)) - thousands / 2 > len(HAS_DECIMAL.findall(text)):
        return re.sub(r"(?<=\t),(?=\t|$)", ".", comma.sub(r"\1.", text), flags=re.M)
    return re.sub(r"(?<=[\s(-]0),(?=[0-9]{3}(?![0-9.]|,[0-9]))", ".", text)  # "0,706" is never 706


@cache
def compiled(template: str) -> re.Pattern[str]:
    """A regular expression in which {se} is a figure, a space is any gap between cells, and ~ is a space.

    A count such as {df} is a whole number; {x:any} may be whole or not; {x:big} has a point unless it is
    large; any other has a point, or is a lone "." for missing. Since a gap may hold line breaks, a table
    pasted one cell a line reads like any other.
    """

    def cell(match: re.Match[str]) -> str:
        kinds = {"any": NUMBER, "big": rf"{DECIMAL}|-?[0-9]{{4,18}}{_END}", None: rf"{DECIMAL}|{MISSING}"}
        shape = INTEGER if match[1] in COUNTS and not match[2] else kinds[match[2]]
        return rf"(?P<{match[1]}>{shape})"

    spaced = template.replace(" ?", GAP + "*+").replace(" ", GAP + "++").replace("~", "(?: )")
    return re.compile(re.sub(r"\{([a-z][a-z0-9_]*)(?::(\w+))?\}", cell, spaced), re.I | re.M)


class Text:
    """The paste, and a record of which of its numbers have been read."""

    def __init__(self, pasted: str) -> None:
        self.shown = regular(pasted)
        self.text = _with_decimal_points(self.shown)
        self.taken: set[int] = set()  # where each number that was read ends
        self.lines_read: set[int] = set()  # of tables, including rows with nothing to check
        self.lines_doubted: set[int] = set()  # read, but their columns were not understood
        self.lines_of_prose: set[int] = set()  # with a result in a sentence
        self.lines_of_titles: set[int] = set()  # that some reader knows
        self.all: Span = (0, len(self.text))
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text + "\n"))]

    def __getitem__(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def figure(self, key: str, span: Span, meaning: Callable[[str], Interval] = unround) -> Figure | None:
        digits = self[span].replace(",", "").replace(" ", "").replace("=", "")
        if not re.search("[0-9]", digits):
            return None
        line = self.line(span[0])
        figure = Figure.read(key, digits, self.shown[span[0] : span[1]], line, span[0], meaning)
        if figure:
            self.taken.add(span[1])
            self.lines_read.add(line)
        return figure

    def pass_over(self, span: Span) -> None:
        """These lines are understood, and what numbers are left in them are not figures to check."""
        self.taken.update(match.end() for match in HAS_DECIMAL.finditer(self.text, *span))
        self.lines_read.update(range(self.line(span[0]), self.line(span[1] - 1) + 1))

    def quote(self, line: int, position: int = 0) -> str:
        """The line or, if it is a whole paragraph, the part of it around the position."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        left = max(start, min(position - 70, end - 160))
        words = " ".join(self.shown[left : min(end, left + 160)].split())
        return "…" * (left > start) + words + "…" * (left + 160 < end)

    def cells(self, match: re.Match[str]) -> dict[str, Figure]:
        """The figures of a match. A group in capitals is text."""
        spans = {key: match.span(key) for key, found in match.groupdict().items() if found and key.islower()}
        return {key: figure for key, span in spans.items() if (figure := self.figure(key, span))}

    def search(self, template: str, span: Span) -> re.Match[str] | None:
        return compiled(template).search(self.text, *span)

    def matches(self, template: str, span: Span) -> Iterator[re.Match[str]]:
        return compiled(template).finditer(self.text, *span)

    def find(self, span: Span, *templates: str) -> dict[str, Figure]:
        """The figures in the first match of each template."""
        found = (self.search(template, span) for template in templates)
        return {key: figure for match in found if match for key, figure in self.cells(match).items()}

    def sections(self, titles: Mapping[str, str]) -> Iterator[tuple[str, Span]]:
        """Each title that opens a line: its kind, and the span from it to the next. A title may wrap."""
        found = list(_any_title(tuple(titles.items())).finditer(self.text))
        self.lines_of_titles.update(self.line(match.end() - 1) for match in found)
        for match, end in zip(found, [*(match.start() for match in found[1:]), len(self.text)], strict=False):
            yield str(match.lastgroup), (match.start(), end)

    def unread(self) -> dict[int, str]:
        """The lines, by number, that hold a decimal number which no reader took."""
        found = HAS_DECIMAL.finditer(self.text)
        left = {self.line(match.start()): match.start() for match in found if match.end() not in self.taken}
        quotes = {line: self.quote(line, position) for line, position in left.items()}
        return {line: quote for line, quote in quotes.items() if not BOILERPLATE.search(quote)}


@cache
def _any_title(titles: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in titles)
    caption = r"(?:(?:Output|Figure|Table|表|图) ?[0-9.-]{0,12}+:? ?)?"
    spaced = (caption + f"(?:{choices})").replace(" ?", r"[^\S\n]{0,4}+").replace(" ", r"\s{1,200}+")
    return re.compile(LINE_START + spaced, re.I | re.M)
