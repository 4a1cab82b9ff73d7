"""The calls that users make."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from ...advice import option
from ...errors import StepwiseError
from .figures import Figure
from .intervals import Interval
from .labels import PROGRAMS, describe
from .misread import misread_tables
from .readers import Paste, read_text
from .readers.certainty import MISREAD
from .readers.mapping import read_mapping
from .readers.text import Text
from .relations import relations_of
from .result import Audit
from .verdicts import judge

#: A 24-step SAS selection with its tables takes about 70,000.
MAX_CHARACTERS = 2_000_000

Printout: TypeAlias = str | Mapping[str, Any] | pd.DataFrame | pd.Series


def audit_printout(
    text: Printout, data: pd.DataFrame | None = None, *, response: str | None = None, name: str = ""
) -> Audit:
    """Test every figure of a printout against the others, allowing for rounding.

    - `text`: logistic output of SAS, SPSS, Stata, R or statsmodels, discriminant output of SAS or SPSS, or a
      table or sentences from a paper. Or a mapping of named figures, or a DataFrame of coefficients. Figures
      are best given as strings, which keep their trailing zeros.
    - `data`: the rows behind it. Each model is then refitted as that program would, and compared.
    - `response`: the column of `data` that was modelled, if the printout does not name it.
    - `name`: what the report calls the printout.

    Raises `StepwiseError` if it finds no figure that it knows, or the text is over 2,000,000 characters.

    >>> audit = audit_printout({"n": 10615, "events": 886, "nonevents": 9726, "minus2logl_null": "6096.319"})
    >>> audit.outcome, audit.suspect.figure, audit.suspect.fits
    ('inconsistent', 'non-events', '9729')
    """
    if data is not None and not isinstance(data, pd.DataFrame):
        raise StepwiseError(
            f"data must be a DataFrame, not {type(data).__name__}. read_table reads one from a file."
        )
    if response is not None and data is None:
        raise StepwiseError(
            f"{option('response')} names a column of the data, so it needs {option('data')} too."
        )
    paste = _read(text)
    figures, described = describe(paste.runs, paste.text.quote)
    relations = relations_of(paste.runs)
    notes = [note for run in paste.runs for note in run.notes]
    misread: set[Figure] = set()
    for table in (
        table for run, found in relations.items() for table in misread_tables(run, found, paste.unread_rows)
    ):
        misread.update(table)
        notes.append(f"The table at line {table[0].line} was not understood: {MISREAD}.")
    unread_rows = sorted({*paste.unread_rows, *(figure.line or 0 for figure in misread)})
    refitted: dict[Figure, Interval] = {}
    not_refitted: list[int] = []
    if data is not None:
        from .refit import refit_runs  # it loads the models, which an audit without data does not need

        refitted, refit_notes, not_refitted = refit_runs(relations, data, response)
        notes += refit_notes
    binding = [
        relation if misread.isdisjoint(relation.involved) else replace(relation, excuse=MISREAD)
        for found in relations.values()
        for relation in found
    ]
    judgement = judge(figures, binding, {x: value for x, value in refitted.items() if x not in misread})
    return Audit.of(
        figures,
        described,
        judgement,
        list(dict.fromkeys(notes)),
        unread={line: paste.text.quote(line) for line in unread_rows} | paste.text.unread(),
        unread_rows=unread_rows,
        not_refitted=not_refitted,
        programs=list(dict.fromkeys(PROGRAMS.get(run.program, run.program) for run in paste.runs)),
        name=name,
    )


def read_figures(text: Printout) -> pd.DataFrame:
    """The figures of a printout, unchecked: the `findings` of its audit, without the verdicts and ranges.

    >>> read_figures("Term OR 95% CI\\nage 2.3 1.2-4.4")[["term", "name", "printed", "line"]]
      term        name printed  line
    0  age  odds_ratio     2.3     2
    1  age       lower     1.2     2
    2  age       upper     4.4     2
    """
    paste = _read(text)
    return describe(paste.runs, paste.text.quote)[1]


def _read(text: Printout) -> Paste:
    if isinstance(text, pd.DataFrame | Mapping | pd.Series):
        run = read_mapping({"coefficients": text} if isinstance(text, pd.DataFrame) else text)
        paste = Paste([run], Text(""), [])
    elif not isinstance(text, str):
        raise StepwiseError(
            f"The printout must be text or a mapping of named figures, not {type(text).__name__}. "
            "For a file, pass its contents."
        )
    elif len(text) > MAX_CHARACTERS:
        raise StepwiseError(
            f"The printout has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Audit it in parts."
        )
    else:
        paste = read_text(text)
    if not any(row.cells for run in paste.runs for *_, row in run.rows()):
        raise StepwiseError(
            "Found no figures to check. The audit reads logistic output of SAS, SPSS, Stata, R and "
            "statsmodels, discriminant output of SAS and SPSS, sentences such as "
            '"OR 2.3, 95% CI 1.2-4.4", and tables with headings such as B, SE, Wald, p, OR and 95% CI: '
            "paste the headings too."
        )
    return paste
