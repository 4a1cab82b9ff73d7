"""What each verdict and outcome promises, on what people type and paste."""

import json
import random
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from audit import printers
from audit.printers import PRINTERS, sample, with_leading_digit

from stepwise_core import audit_printout, fit_logistic

DATA = sample(6)
SAS = printers.sas(DATA)
TWO_MODELS = "Variable OR 95% CI p OR 95% CI p\nAge 1.083 1.046-1.122 <0.001 1.045 0.974-1.123 0.221\n"


def verdicts(text, data=None):
    findings = audit_printout(text, data).findings
    return dict(zip(findings.printed, findings.verdict, strict=True))


def profile_table(data):
    ratios = fit_logistic("bad ~ age + dose + smoker", data).odds_ratios(method="profile")
    return "\n".join(
        ["OR 2.5 % 97.5 %", *(f"{x[0]} {x[1]:.4f} {x[2]:.4f} {x[3]:.4f}" for x in ratios.itertuples())]
    )


@pytest.mark.parametrize("program", ["sas", "spss", "r", "paper"])
def test_no_consistent_figure_survives_another_leading_digit(program):
    text, rng = PRINTERS[program](DATA), random.Random(0)
    consistent = audit_printout(text).findings.query("verdict == 'consistent'")
    for finding in (
        consistent[consistent.printed.str.contains("[1-9]")].sample(12, random_state=0).itertuples()
    ):
        spoilt = with_leading_digit(text, finding, rng.choice([1, -1]))
        assert audit_printout(spoilt).outcome == "inconsistent", finding


@pytest.mark.parametrize("seed", range(8))
def test_spss_counts_that_are_rounded_sums_of_weights_are_checked(seed):
    data = DATA.assign(w=np.random.default_rng(seed).uniform(0.2, 2.5, len(DATA)))
    fit = smf.glm("bad ~ age + dose", data, family=sm.families.Binomial(), freq_weights=data.w).fit()
    no, yes = data.groupby("bad").w.sum().round().astype(int)
    cox_snell, most = -np.expm1(2 * (fit.llnull - np.array([fit.llf, 0])) / data.w.sum())
    text = f"""Case Processing Summary
Selected Cases\tIncluded in Analysis\t{len(data)}\t100.0
Block 0: Beginning Block
Classification Table
Step 0\tbad\t0\t{no}\t0\t100.0
\t\t1\tEVENTS\t0\t.0
Block 1: Method = Enter
Model Summary
Step\t-2 Log likelihood\tCox & Snell R Square\tNagelkerke R Square
1\t{fit.deviance:.3f}a\t{cox_snell:.3f}\t{cox_snell / most:.3f}
"""
    assert audit_printout(text.replace("EVENTS", str(yes))).ok
    assert audit_printout(text.replace("EVENTS", str(yes + 10))).outcome == "inconsistent"


def test_a_chi_square_that_only_a_bound_limits_is_not_checkable():
    summary = "Summary of Forward Selection\nStep Entered DF In Chi-Square Pr > ChiSq\n1 x 1 1 {} {}"
    assert verdicts(summary.format("101.5516", "<.0001"))["101.5516"] == "not checkable"
    assert verdicts(summary.format("8.3225", "0.0039"))["8.3225"] == "consistent"


def test_a_model_printed_twice_is_compared_with_itself():
    text = printers.sas(sample(6, n=2000))
    score = next(audit_printout(text).findings.query("figure == 'global score chi-square'").itertuples())
    assert score.verdict == "not checkable"
    assert audit_printout(f"{with_leading_digit(text, score)}\n{text}").outcome == "inconsistent"


@pytest.mark.parametrize(
    "text",
    [
        SAS.replace("Lemeshow Goodness", "Lemeshow\n   Goodness").replace("Ratio Est", "Ratio\nEst"),
        SAS.replace("Association", "It held [OR = 1.17, 95%CI = (1.12 - 1.22), p <0.0001)]\nAssociation"),
        re.sub(r"(?m)^(?= +smoker +1 )", "\nPage 2\nof 3\n" + re.search("(?m)^ *Parameter.*\n", SAS)[0], SAS),
        printers.spss(DATA).replace("Upper\n", "Upper\n\t\t\t\t\n"),
        TWO_MODELS + "Sex 0.564 0.250-1.273 0.168",
        "OR\t95% CI\tp\nAge\t1.08\t1.05-1.12\t<0.001\nStage\t\t\t\nI\t1.00\nII\t0.56\t0.25-1.27",
        "Term\tn (%)\tP\tOR (95% CI)\tP\nSmoker\t30 (12)\t0.93\t2.24 (1.17-4.28)\t0.015",
        "Term OR 95% CI\n等级2 0.85 0.51-1.43\nstage 3 2.24 1.17-4.28",
        "\tOR\t95%-CI\nage\t1.684\t1.052\t-\t2.695",
        "Term\tp\tOR\t95 % CI OR\nLower\tUpper\nage\t0.015\t2.24\t1.17\t4.28",
        "Variable  DF  Estimate  Error  t Value  Pr > |t|\nage  1  43.2997  21.6727  2.00  0.0482",
        "Locus\tB\tOR (95% CI)\nIL-17A\t− 1.90\t0.15 (0.03–0.69)",
        "     Estimate Std. Error\n(Intercept) -3.990 1.140\ngpa 0.804 0.332\n"
        "     z value Pr(>|z|)\n(Intercept) -3.500 0.000465 ***\ngpa 2.423 0.015388 *",
    ],
    ids=[
        "titles on two lines", "a sentence under a table", "headings again", "a blank row", "a short row",
        "no stub heading", "another test's p", "names end in digits", "a dash in its own cell",
        "p first", "a term's df beside t", "a spaced minus", "two panels",
    ],
)  # fmt: skip
def test_ordinary_layouts_are_read_whole(text):
    audit = audit_printout(text)
    assert audit.ok and not audit.unread_rows, str(audit)


def test_the_panels_of_a_narrow_sas_listing_are_joined():
    title = "Analysis of Maximum Likelihood Estimates\nParameter "
    text = f"{title}DF Estimate Error Chi-Square\nIntercept 1 -3.9900 1.1400 12.2500\n"
    text += "gpa 1 0.8040 0.3318 5.8716\n"
    text += f"{title}Pr > ChiSq Exp(Est)\nIntercept 0.0005 0.018\ngpa 0.0154 2.234\n"
    title = "Summary of Stepwise Selection\nStep "
    text += (
        f"{title}Entered Removed DF In Chi-Square\n1 gpa 1 1 8.3225\n{title}Chi-Square Pr > ChiSq\n1 0.0039"
    )
    audit = audit_printout(text)
    assert audit.ok and not audit.unread and len(audit.findings) == 16
    assert audit_printout(text.replace("0.0154", "0.0354")).suspect.figure == "p of gpa"
    assert audit_printout(text.replace("0.0039", "0.0059")).outcome == "inconsistent"


def test_a_short_row_is_not_spread_over_columns_that_it_skips():
    text = "Parameter DF Estimate Error 95% Confidence Limits Chi-Square Pr > ChiSq\n"
    text += "gpa 1 0.8040 0.3318 0.1537 1.4543 5.87 0.0154\nScale 1 1.2317 0.0852 1.0756 1.4105"
    audit = audit_printout(text)
    assert audit.outcome == "incomplete" and audit.unread_rows == [3]


def test_a_short_row_is_checked_like_any_other():
    assert audit_printout(TWO_MODELS + "Stage 0.900 0.700-0.950 0.043").outcome == "inconsistent"


@pytest.mark.parametrize("cell", [r"(?<=dose) +1(?= )", r"(?<=smoker)( +\S+)( +\S+)"])
def test_a_row_that_does_not_line_up_is_unread_and_the_audit_incomplete(cell):
    audit = audit_printout(re.sub(cell, "", SAS, count=1))
    assert audit.outcome == "incomplete" and not audit.ok and len(audit.unread_rows) == 1
    assert audit.unread[audit.unread_rows[0]] in " ".join(str(audit).split())


def test_an_unknown_table_counts_and_prose_does_not():
    assert audit_printout(SAS + "\n\nThe mean age was 41.5 years (range 18.0 to 79.5).").ok
    assert (
        audit_printout(SAS + "\n\nTerm  Mean  SD\nage  41.5  9.9\ndose  0.52  0.97").outcome == "incomplete"
    )


def test_columns_that_fail_in_every_row_are_not_understood_rather_than_accused():
    audit = audit_printout("Term B SE Wald\na 0.80 0.33 17.2\nb 0.50 0.25 12.9\nc 0.20 0.10 11.3")
    assert audit.outcome == "incomplete" and "not understood" in audit.notes[0]


def test_profile_limits_are_known_by_their_shape_and_not_by_a_word():
    assert audit_printout(profile_table(sample(6, n=60))).ok
    table = "Term B SE OR (95% CI)\nLipid profile 0.804 0.332 2.235 (1.166-9.282)"
    assert audit_printout(table).suspect.figure == "upper limit of Lipid profile"


def test_limits_are_held_to_walds_formula_where_the_other_rows_show_it():
    rows = ["a 2.23446 1.16567 4.28323", "b 0.50916 0.27407 0.94588", "c 3.00000 1.00000 11.00000"]
    assert audit_printout("Term OR Lower Upper\n" + rows[2]).outcome != "inconsistent"
    assert audit_printout("\n".join(["Term OR Lower Upper", *rows])).outcome == "inconsistent"


def test_limits_added_to_the_odds_ratio_itself_are_an_error():
    audit = audit_printout("Term\tOR\t95% CI\na\t1.152\t[1.071; 1.233]\nb\t0.700\t[0.500; 0.900]")
    assert audit.outcome == "inconsistent" and "OR ± 1.96 se" in audit.notes[0]


@pytest.mark.parametrize("seed", range(12))
def test_true_limits_of_an_unusual_shape_are_not_accused_and_the_data_clear_them(seed):
    """Four events and a skewed predictor: such limits often lean further than is usual."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"bad": [1] * 4 + [0] * 296, "dose": rng.lognormal(0, 0.7, 300)})
    ratio, lower, upper = fit_logistic("bad ~ dose", data).odds_ratios(method="profile").loc["dose"]
    table = f"Term  OR  95% CI\ndose  {ratio:.4f}  {lower:.4f}-"
    assert audit_printout(f"{table}{upper:.4f}").outcome != "inconsistent"
    assert audit_printout(f"{table}{upper:.4f}", data).ok
    assert audit_printout(f"{table}{upper + 1:.4f}", data).outcome == "inconsistent"


def test_limits_in_doubt_are_quoted_and_do_not_pass():
    audit = audit_printout("Term  OR  95% CI\nage  1.50  1.10-2.05\ndose  2.30  1.20-9.40")
    assert audit.outcome == "incomplete" and not audit.suspects
    assert (
        list(audit.findings.term[audit.doubted])
        == ["dose"]
        == [audit.to_dict()["findings"][k]["term"] for k in audit.to_dict()["doubted"]]
    )
    assert set(audit.findings.query("term == 'dose'").verdict) == {"not checkable"}
    assert "dose 2.30 1.20-9.40" in audit.to_text().partition("Lines in doubt")[2]


def test_with_data_profile_limits_are_computed():
    data = sample(6, n=60)
    text = profile_table(data)
    upper = audit_printout(text).findings.iloc[-1]
    assert audit_printout(text, data).findings.relation.eq("refitted from the data").all()
    slightly = text.replace(upper.printed, f"{1.05 * float(upper.printed):.4f}")
    assert audit_printout(slightly).ok and audit_printout(slightly, data).suspect.figure == upper.figure


def test_cutting_is_named_and_excuses_a_person_but_not_a_program():
    typed = audit_printout("Term B OR\nx 0.1534 1.16")
    assert typed.ok and "Cutting" in typed.notes[0]
    printed = audit_printout({"estimate": "0.1534", "odds_ratio": "1.16"})
    assert printed.outcome == "inconsistent" and "Cutting" in printed.notes[0]


def test_no_impossible_value_is_offered():
    text = "Number of Observations Used 420\nModel Fit Statistics\nAIC 577.282 3.399\nSC 581.322 509.560\n"
    audit = audit_printout(text + "-2 Log L 575.282 485.399")
    assert audit.suspect.figure == "AIC" and (audit.findings.low.dropna() >= 0).all()


@pytest.mark.parametrize(
    "sentence",
    [
        "OR 2.3, 95% CI 1.2–4.4, p = 0.01",
        "(adjusted odds ratio [aOR], 2.3; 95% confidence interval [CI], 1.2 to 4.4; P=.01)",
        "The odds ratio for smoking was 2.3 (1.2, 4.4).",
        "(OR = 2.3 (CI95%: 1.2-4.4))",
        "OR 2.3,\n90% CI 1.3-4.0, p = 0.01",
        "B = 0.83, SE = 0.33, Wald χ²(1) = 6.33, p = .012, Exp(B) = 2.3",
        "吸烟是危险因素（OR=2.3，95%CI：1.2～4.4，P=0.012）。",
        "比值比为2.3，95%可信区间为1.2至4.4",
        "OR值(95%CI)分别为1.5(1.1~2.0)、2.3(1.2~4.4)",
    ],
)
def test_results_in_sentences(sentence):
    assert verdicts(sentence)["2.3"] == "consistent" and audit_printout(sentence).ok
    assert audit_printout(sentence.replace("2.3", "5.3")).outcome == "inconsistent"


def test_a_p_is_held_to_its_own_result_only():
    assert audit_printout("OR 2.3, 95% CI 1.2–4.4, p = 0.41").outcome == "inconsistent"
    assert audit_printout("It was 45% against 30%, p = 0.41 (OR 2.3, 95% CI 1.2–4.4), p = 0.52.").ok
    assert audit_printout("The model fitted, χ2(8) = 15.58, p = .49.").outcome == "inconsistent"


def test_the_report_names_its_subject_and_quotes_each_finding():
    audit = audit_printout("Words. " * 60 + "Smoking mattered (OR 5.3, 95% CI 1.2–4.4).", name="paper.txt")
    assert str(audit).startswith("Audit of paper.txt") and "mattered (OR 5.3, 95% CI" in " ".join(
        str(audit).split()
    )
    assert audit.findings.quote.str.len().max() <= 162


def test_the_json_keeps_the_keys_of_version_0_2():
    described = json.loads(audit_printout(SAS).to_json())
    assert {"ok", "checked", "programs", "suspect", "suspects", "notes", "findings", "unread"} <= {*described}
    assert {"figure", "printed", "verdict", "relation", "low", "high", "line", "model"} <= {
        *described["findings"][0]
    }


@pytest.mark.parametrize(
    "options", [{"weight": "k"}, {"firth": True}, {"trials": "k"}, {"formula": "bad ~ 0 + dose"}]
)
def test_any_fit_of_our_own_is_never_accused(options):
    fit = fit_logistic(**{"formula": "bad ~ dose", "data": DATA.assign(k=DATA.index % 3 + 1)} | options)
    assert audit_printout(fit.statistics).outcome != "inconsistent"
    assert audit_printout(fit.odds_ratios()).ok


def test_with_data_a_subset_is_found_and_one_wrong_digit_is_still_named():
    text = printers.r(DATA.assign(site=1))
    both = pd.concat([DATA.assign(site=1), sample(7, n=120).assign(site=2)])
    assert "site = 1" in audit_printout(text, both).notes[-1]
    finding = next(audit_printout(text).findings.query("figure == 'estimate of dose'").itertuples())
    assert audit_printout(with_leading_digit(text, finding), both).suspect.figure == "estimate of dose"


def test_with_data_an_optimiser_or_an_offset_is_no_evidence():
    early = smf.logit("bad ~ age + dose + C(grade)", DATA).fit(method="lbfgs", maxiter=500, disp=0)
    assert audit_printout(str(early.summary()), DATA).ok
    offset = smf.logit("bad ~ dose", DATA, offset=DATA.age / 100).fit(disp=0)
    assert audit_printout(str(offset.summary()), DATA).outcome == "incomplete"
    converged = fit_logistic("bad ~ age + dose + smoker + grade", DATA, coding="effect")
    excerpt = "\n".join(printers.sas_model(converged)).partition("Association")[0]
    assert audit_printout(excerpt, DATA).ok


def test_with_data_each_row_of_a_table_may_be_a_model_of_its_own():
    rows = [fit_logistic(f"bad ~ {name}", DATA).odds_ratios().iloc[0] for name in ("age", "dose", "smoker")]
    text = "\n".join(["Term OR Lower Upper", *(" ".join([x.name, *np.char.mod("%.3f", x)]) for x in rows)])
    audit = audit_printout(text, DATA)
    assert audit.ok and "a separate model for each variable" in audit.notes[-1]


def test_spss_names_variables_by_their_labels():
    labelled = DATA.copy()
    labelled.attrs["labels"] = {"dose": "Dose (mg per day)", "grade": "Credit grade"}
    text = printers.spss(DATA).replace("dose", "Dose (mg per day)").replace("grade(", "Credit grade(")
    assert audit_printout(text, labelled).ok and audit_printout(text, DATA).outcome == "incomplete"


def test_a_rule_of_thumb_does_not_widen_the_range_of_a_figure_that_a_formula_pins():
    table = "Variable  B  SE  Wald  OR (95% CI)\ngpa  0.804  {}  5.872  2.235 (1.166-4.282)"
    se = audit_printout(table.format("0.332")).findings.set_index("name").loc["se"]
    assert se.verdict == "consistent" and se.low <= 0.332 <= se.high
    assert all(audit_printout(table.format(f"{end:.3f}")).ok for end in (se.low, se.high))


def test_the_range_of_an_odds_ratio_takes_in_the_centre_of_wald_limits():
    ratio = audit_printout("OR 0.107, 95% CI 0.025-0.453").findings.iloc[0]
    assert ratio.low < np.sqrt(0.025 * 0.453) < ratio.high
