"""A figure that only a rare method or another reading explains is neither passed nor accused."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from audit import printers

from stepwise_core import audit_printout, fit_logistic

HEAD = "Term\tOR (95% CI)\tp\nage\t1.50 (1.10-2.05)\t0.011\n"


def reasons(text):
    audit = audit_printout(text)
    assert audit.outcome == "incomplete"
    return " ".join([*audit.findings.relation[audit.doubted], *audit.notes])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("OR 3.05, 95% CI 1.98-4.71, p = 0.002", "another test"),  # a survey's t, with few df
        ("OR 1.03, 95% CI 0.79-1.34, p = 0.20", "another test"),
        ("χ2(1) = 8.78, p = 0.01", "any smaller p"),
        ("χ2(1) = 12.64, p = 0.0001", "any smaller p"),
        (HEAD + "dose\t2.30 (1.20-4.41)\t0.92e", "footnote"),
        (HEAD + "dose\t2.30 (1.20-4.41)\t0.31*", "footnote"),
        (HEAD + "dose\t1.20 (0.60-2.40)\t0.011", "whole factor"),
        ("OR 1.50, 95% CI 1.10-2.05, p = 0.011, and OR 1.20, 95% CI 0.60-2.40, p = 0.011", "whole factor"),
        (HEAD + "dose\t1.010 (0.705-1,446)\t0.96", "decimal point"),
        (
            "Term\tOR or estimate (95% CI)\nfilter\t11.0 (-44.7, 66.7)\nstove\t13.4 (-46.1, 72.9)",
            "difference",
        ),
        ("Term\tB\tOR\n1|2\t.41\t.66\n2|3\t-.08\t1.08\nage\t.50\t1.65\nsex\t-.50\t.61", "convention"),
        ("Age (B = 0.030, SE = 0.012, OR = 1.36 per 10 years, 95% CI 1.08-1.71).", "more than one unit"),
        ("Term  B  SE  OR per 10 units (95% CI)\nage  0.030  0.012  1.36 (1.08-1.71)", "more than one unit"),
        ("Term\tB\tSE\tOR\nage, per 10 years\t0.030\t0.012\t1.36", "more than one unit"),
        ("(OR = 1.95, 95% CI 1.21-3.14; p = 0.60 for interaction)", "label"),
        ("Term B SE OR (95% CI)\nx 0.833 0.332 2.30 (1.20-44.1)\nThe AUC is from a bootstrap.", "bootstrap"),
        ("(log odds ratio: 1.69, 95% CI: -0.25 to 3.62)", "logarithm"),
        (HEAD + "Likelihood ratio (df), p\t105.43 (10), < .001\t", "no estimate"),
        (HEAD + "young (reference)\t1 (0.00-0.00)\t", "no estimate"),
    ],
)
def test_the_reason_for_a_doubt_is_given(text, why):
    assert why in reasons(text)


@pytest.mark.parametrize(
    "text",
    [
        "OR 0.60, 95% CI 0.39-0.92, p = 0.21",
        "OR 1.32, 95% CI 0.52-2.96, p = 0.01",
        "OR 1.79, 95% CI 1.08-2.98, p < 0.0001",
        "B = 1.115, SE = 0.221, p = 0.02",
        "χ2(1) = 8.78, p = 0.02",
        HEAD + "dose\t2.30 (1.20-4.41)\t0.92",
        "Term\tB\tSE\tWald\tp\nage\t0.500\t0.250\t4.00\t0.046\ndose\t0.250\t0.250\t1.00\t0.046",
        "(odds ratio: 1.69, 95% CI: -0.25 to 3.62)",
        "OR 1.50, 95% CI 1.10-1.90",
        "OR 2.00, 95% CI 1.50-2.50",
        "There was a difference (OR 2.50, 95% CI 1.00-4.00)",
    ],
)
def test_what_no_such_reason_covers_is_accused(text):
    assert audit_printout(text).outcome == "inconsistent"


def test_a_row_placed_by_inference_is_accused_only_if_rows_like_it_hold():
    head = "Term\tLevel\tOR\t95% CI\tp\nage\told\t1.50\t1.10-2.05\t0.011\n"
    wrong, right = "rare\t5.30\t1.20-4.41\t<0.001\n", "often\t2.30\t1.20-4.41\t0.012\n"
    assert "do not bear" in reasons(head + wrong)
    assert audit_printout(head + right + wrong).outcome == "inconsistent"


def test_a_failing_row_among_unread_ones_is_not_accused():
    rows = [f"x{k}  1  0.3888  0.3782  -0.3524 1.1299  1.03  0.3039" for k in range(4)]
    heading = "Analysis of Maximum Likelihood Estimates\nParameter DF Estimate Standard Error Wald Pr > ChiSq"
    stray = "scale  0  1.0000  0.0000  1.0000 1.0000"
    assert audit_printout("\n".join([heading, *rows, stray])).outcome == "incomplete"


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("OR\t95% CI\tp\tCoefficient\t95% CI\tp", "2.30\t1.20-{}\t0.012\t55.0\t18.0-92.0\t0.004"),
        ("β\tSE\tp\tOR\t95% CI\tp", "7.176\t4.764\t0.132\t2.30\t1.20-{}\t0.012"),
        ("Difference\t95% CI\tOR\t95% CI", "7.31\t3.59-11.03\t2.30\t1.20-{}"),
        ("n\tp\tOR (95% CI)\tp\tOR (95% CI)", "40\t0.012\t2.30 (1.20-{})\t0.70\t1.10 (0.68-1.78)"),
        ("OR\tOR\t95% CI", "7.31\t2.30\t1.20-{}"),
        ("Crude OR\tp\tAdjusted OR (95% CI)\tp", "6.7\t<0.001\t2.30 (1.20-{})\t0.012"),
        ("OR (95% CI)\tWald p value", "2.30 (1.20-{})\t0.012"),
        ("Adjusted ORa,b (95% CI)\tp", "2.30 (1.20-{})\t0.012"),
        ("Odds ratio b\t95% LB\t95% UB", "2.30\t1.20\t{}"),
        ("C\tT\tOR (95% CI)", "115\t13\t2.30 (1.20-{})"),
        ("OR (95% CI)\tp", "2.30 (1.20-{})\t0,012"),
    ],
)
def test_each_column_goes_with_its_own_model(heading, row):
    assert audit_printout(f"Term\t{heading}\nage\t{row.format('4.41')}").ok
    assert audit_printout(f"Term\t{heading}\nage\t{row.format('2.41')}").outcome == "inconsistent"


def test_a_reference_level_with_merged_cells_leaves_nothing_unread():
    table = "Term\tn\tOR\t95% CI\tOR\t95% CI\nold\t90\t2.30\t1.20-4.41\t2.30\t1.20-4.41\nyoung\t80\t{}"
    assert audit_printout(table.format("1.00 (Ref.)\t1.00 (Ref.)")).ok
    assert audit_printout(table.format("15.9\t20\t13.8\t1 (Ref)\t\t\t")).ok
    assert audit_printout(table.format("1.00 (Ref.)\t0.3 0.4 0.5 0.6 0.7")).unread_rows == [3]


@pytest.mark.parametrize(
    "text",
    ["(β = 0.06; p = 0.02 and OR: 1.46; 95% CI 1.05-2.04)", "(OR = 4.81; 95% CI 2.72-8.52; p = 7.10-8)"],
)
def test_a_sentence_lends_no_figure_of_another_result(text):
    assert audit_printout(text).outcome != "inconsistent"


def test_counts_are_not_taken_for_the_limits_of_a_missing_model():
    head = "Term\tCrude OR (95% CI)\tAdjusted OR (95% CI)\n"
    full = "age\t63\t52.5\t44\t73.3\t2.30 (1.20, 4.41)\t2.30 (1.20, 4.41)\n"
    assert (
        audit_printout(head + full + "dose\t5\t4.2\t7\t11.7\t2.30 (1.20, 4.41)\t").outcome != "inconsistent"
    )


def test_a_programs_table_beside_another_in_a_spreadsheet_is_not_accused():
    head = "Odds Ratio Estimates\nEffect\tPoint Estimate\t95% Wald Confidence Limits\n"
    rows = (
        "age\t2.300\t1.200\t4.408\n" * 3
        + "dose\t1.010\t1.005\t1.015\t\t\t1\t4000\t1197\t1227.45\t2803\t2772.55"
    )
    assert audit_printout(head + rows).unread_rows == [6]


@pytest.mark.parametrize("printer", [printers.r, printers.paper, printers.stata])
def test_a_table_indented_with_tabs_is_read_as_it_is_without(printer):
    text = printer(printers.sample(0))
    plain, indented = audit_printout(text), audit_printout(textwrap.indent(text, "\t\t"))
    assert indented.ok and [*indented.findings.printed] == [*plain.findings.printed]


def test_a_spare_heading_does_not_split_a_model():
    table = "\tB\tS.E.\tWald\tdf\tSig.\tExp(B)\tp-value\nStep 1\tscore\t.500\t.250\t4.000\t1\t.046\t1.649\t"
    assert audit_printout(table).checked >= 4 and audit_printout(table).ok


@pytest.mark.parametrize("p", ["4.9*10-6", "4.9 x 10 -06", "4.9 E-06"])
def test_a_power_of_ten_as_journals_set_it(p):
    audit = audit_printout(f"OR 2.80 (95% CI: 1.80 - 4.36, P = {p})")
    assert audit.ok and float(audit.findings.printed.iloc[-1]) == 4.9e-6


def test_a_median_odds_ratio_is_not_held_to_a_coefficients_limits():
    text = "OR 2.30 (1.20 to 4.41); the median odds ratio was 1.74 (1.36 to 2.84)"
    assert [*audit_printout(text).findings.printed] == ["2.30", "1.20", "4.41"]


def test_no_figure_is_consistent_in_a_line_that_was_not_understood():
    table = "Term\tOR (95% CI)\tOR (95% CI)\nage\t-1.23 (-4.07, 1.61)\t2.30 (1.20, 4.41)"
    audit = audit_printout(table)
    assert audit.unread_rows == [2] and not audit.checked


def test_a_sentence_may_call_z_wald():
    assert audit_printout("(B = 0.666, SE = 0.244, Wald = 2.73, p = .006)").ok
    assert audit_printout("(B = 0.666, SE = 0.244, Wald = 4.73, p = .006)").outcome == "inconsistent"


def test_the_note_on_leaning_limits_names_their_line():
    assert "line 3" in audit_printout(HEAD + "smoke\t2.30 (1.20-5.20)\t0.012").notes[0]


def test_a_raised_point_is_no_power_of_ten():
    assert audit_printout(HEAD + "sex\t5·48 (3·10-9·68)\t<0·0001").findings.printed.iloc[-3] == "3.10"


def test_a_double_dash_between_positive_limits_is_no_minus():
    assert audit_printout(HEAD + "sex\t1.14 (0.94--1.38)\t0.183").ok


def as_r_prints(data, change=1.0):
    ratios = np.exp(fit_logistic("bad ~ dose", data).intervals(method="profile"))
    ratios.loc["dose", "upper"] *= change
    rows = [f"{name}  {x:.7g}  {a:.7g}  {b:.7g}" for name, (x, a, b) in ratios.iterrows()]
    return ["  OR  2.5 %  97.5 %", *rows]


def test_an_intercept_that_shows_many_events_lets_a_smaller_lean_be_accused():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"dose": rng.integers(2, size=200)})
    data["bad"] = rng.binomial(1, 0.3 + 0.15 * data["dose"])
    assert audit_printout("\n".join(as_r_prints(data))).ok
    heading, intercept, slope = as_r_prints(data, change=1.6)
    assert audit_printout(f"{heading}\n{intercept}\n{slope}").outcome == "inconsistent"
    assert "few events" in reasons(f"{heading}\n{slope}")


@pytest.mark.parametrize("unit", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(8))
def test_four_events_and_a_skewed_predictor_are_not_accused_in_any_units(seed, unit):
    dose = np.random.default_rng(seed).lognormal(0, 0.7, 300) * unit
    text = "\n".join(as_r_prints(pd.DataFrame({"bad": [1] * 4 + [0] * 296, "dose": dose})))
    assert audit_printout(text).outcome != "inconsistent"
