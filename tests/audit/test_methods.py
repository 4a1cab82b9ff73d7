"""Limits and p-values that an ordinary method explains are never accused, and slips beside them still are."""

import numpy as np
import pytest

from stepwise_core import audit_printout

HEAD = "Variable\tB\tSE\tz\tp\n"
LIMITS = "Variable\tOR\t95% CI\n"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        # Profile limits of ten exposed cases among forty, and of a skewed measurement in small units.
        ("OR 3.000, 95% CI 1.393 to 5.931", "consistent"),
        ("OR 1.22, 90% CI 1.01 to 1.34", "consistent"),
        ("OR 2.3, 95% CI 1.2-4.4, p = 0.01", "consistent"),
        ("OR 2.3, 95% CI 1.2-9.4", "incomplete"),  # a handful of events and a skewed predictor can give this
        ("OR 2.3, 95% CI 1.2-2.6", "inconsistent"),
        ("OR 5.3, 95% CI 1.2-6.4", "inconsistent"),
        # Profile limits below 1 often have the odds ratio midway between them. Above 1 they seldom do.
        (LIMITS + "a\t0.47\t0.27-0.68\nb\t0.54\t0.36-0.71", "consistent"),
        (LIMITS + "a\t0.47\t0.27-0.68\nb\t1.54\t1.16-1.92", "inconsistent"),
        ("OR 0.85, 95% CI 0.74-0.94", "consistent"),  # midway between its limits by chance
        ("OR 2.50, 95% CI 1.00-4.00", "inconsistent"),
        ("OR 1.5, 95% CI 0.95-2.4, p = 0.004", "inconsistent"),
        ("χ²(1) = 3.2, p = .037, one-sided", "consistent"),
        ("χ²(1) = 3.2, p = .037", "incomplete"),
        ("χ²(2) = 5.9, p = .026", "inconsistent"),  # it has no sides
        (HEAD + "a\t0.36\t0.20\t1.80\t0.036\nb\t0.50\t0.20\t2.50\t0.006\n表中为单侧检验", "consistent"),
        (HEAD + "a\t0.36\t0.20\t1.80\t0.036\nb\t0.50\t0.20\t2.50\t0.006", "incomplete"),
        (HEAD + "a\t0.36\t0.20\t1.80\t0.036\nb\t0.50\t0.20\t2.50\t0.012", "inconsistent"),
        ("After Holm's correction, OR 2.30, 95% CI 1.20-4.41, p = 0.11.", "consistent"),
        (
            HEAD + "a\t0.36\t0.20\t1.80\t0.29\nb\t0.50\t0.20\t2.50\t0.05\n"
            "c\t1.00\t0.20\t5.00\t<0.001\nd\t1.20\t0.20\t6.00\t<0.001",
            "incomplete",
        ),
        ("The bootstrap gave OR 2.3, 95% CI 1.2-19.4.", "incomplete"),
        ("The bootstrap gave OR 0.3, 95% CI 1.2-19.4.", "inconsistent"),
        ("A Bayesian model\n" + LIMITS + "a\t2.30\t1.90-9.41", "incomplete"),
        (LIMITS + "a\t2.30\t1.90-9.41\nbootstrap user\t1.50\t1.10-2.05", "inconsistent"),
    ],
)
def test_the_outcome(text, outcome):
    assert audit_printout(text).outcome == outcome


def test_a_p_is_not_pinned_if_its_half_has_another_leading_digit():
    verdicts = [audit_printout(f"χ²(1) = 4.20, p = {p}").findings.verdict.iloc[-1] for p in (".04", ".0404")]
    assert verdicts == ["not checkable", "consistent"]


@pytest.mark.parametrize(
    "text",
    ["OR 2.30, 95% CI 1.90-2.78, p = {}", "Term\tB\tSE\tWald\tp\nage\t0.800\t0.100\t64.0\t{}"],
)
def test_a_p_of_one_in_a_thousand_may_stand_for_any_smaller_one(text):
    for floor in ("0.001", ".0001"):
        audit = audit_printout(text.format(floor))
        assert audit.outcome == "incomplete" and "any smaller p" in audit.findings.relation[audit.doubted[0]]
    assert audit_printout(text.format("0.002")).outcome == "inconsistent"
    zero = audit_printout(text.format("0.000"))
    assert zero.ok and zero.findings.set_index("name").verdict["p"] == "not checkable"


def test_a_p_of_one_in_a_thousand_may_not_stand_for_a_larger_one():
    assert audit_printout("OR 2.30, 95% CI 1.05-5.04, p = 0.001").outcome == "inconsistent"
    assert audit_printout("χ2(2) = 13.50, p = .001").ok


@pytest.mark.parametrize("of_the_ratio", [False, True])
def test_a_wrong_standard_error_is_not_excused_as_that_of_the_other_scale(of_the_ratio):
    rows = []
    for ratio, se in ((2.3, 0.33), (0.4, 0.25), (3.1, 0.52)):
        lower, upper = ratio * np.exp([-1.96 * se, 1.96 * se])
        rows.append(f"x\t{ratio:.3f}\t{se * ratio**of_the_ratio:.3f}\t{lower:.3f}-{upper:.3f}")
    table, first = "\n".join(["Term\tOR\tSE\t95% CI", *rows]), rows[0].split("\t")[2]
    assert audit_printout(table).ok
    assert audit_printout(table.replace(first, "0.1" + first[3:])).outcome == "inconsistent"


@pytest.mark.parametrize("heading", ["Crude OR\tAdjusted OR", "odds  ratio\tOR"])
def test_limits_in_the_cell_of_an_odds_ratio_need_no_heading(heading):
    table = f"Term\t{heading}\nwhite\t1.00\t1.00\nother\t2.30 (1.20;{{}})\t1.54 (1.13;2.10)"
    assert len(audit_printout(table.format("4.41")).findings) == 6 and audit_printout(table.format("4.41")).ok
    assert audit_printout(table.format("2.41")).outcome == "inconsistent"


MIXED = """Outcome\t{}\t95% CI\tp
relapse\t2.30\t1.20 to 4.41\t0.012
death\t0.50\t0.30 to 0.83\t0.008
stroke\t1.50\t0.80 to 2.81\t0.21
{}\t{}
"""


@pytest.mark.parametrize(
    "difference", ["-1.56\t-4.54 to 1.42\t0.30", "5.20\t1.10 to 9.30\t0.013", "-11.3\t-5.9 to -16.7\t<.001"]
)
def test_a_difference_of_means_among_odds_ratios_is_not_accused(difference):
    audit = audit_printout(MIXED.format("OR", "Mean pressure", difference))
    assert audit.outcome == "incomplete" and audit.unread_rows == [5] and audit.checked
    unnamed = audit_printout(MIXED.format("OR", "smoking", difference))
    assert unnamed.outcome == ("incomplete" if difference.startswith("-") else "inconsistent")


def test_a_wrong_odds_ratio_is_accused_though_the_table_speaks_of_means():
    assert (
        audit_printout(MIXED.format("OR", "Mean dose", "3.30\t1.20 to 4.41\t0.012")).outcome == "inconsistent"
    )


def test_an_odds_ratio_among_differences_of_means_is_not_accused():
    rows = "".join(f"score\t{x}.00\t{x - 1}.00, {x + 1}.00\n" for x in (2, 5, 7))
    table = f"Linear and logistic models\nOutcome\tEstimate\t95% CI\n{rows}relapse\t3.05\t1.55, 6.00"
    assert audit_printout(table).unread_rows == [6]
