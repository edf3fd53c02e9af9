"""Tables of scores and comparisons."""

from collections.abc import Iterator

import pandas as pd

from neurocardiac.evaluation.metrics import METRICS
from neurocardiac.report.stored import HEADLINE, Results
from neurocardiac.report.tables import Table, decimals, intervals, p_values


def headline(results: Results) -> Iterator[Table]:
    rows = results.headline.reset_index()
    shown = {
        "Experiment": rows["experiment"],
        "Independence": rows["independence"],
        "Target data": rows["target_data"],
        "Balanced accuracy": decimals(rows["value"]),
        f"{results.level} interval": intervals(rows),
        "Interval kind": rows["interval"],
        "Subjects": rows["n_subjects"],
        "Chance": decimals(rows["chance"]),
        "Null mean": decimals(rows["null_mean"]),
        "p": p_values(rows["p_value"]),
        "Permutations": rows["n_permutations"],
    }
    note = (
        "Mean over subjects. Independence says how new the test windows are to the model, and "
        "target data what it used of the tested person. The null reruns the protocol under "
        "exchanged labels; p is one-sided, uncorrected, and at least 1/(permutations + 1)."
    )
    yield Table("scores", "Balanced accuracy", note, pd.DataFrame(shown), rows)


def all_metrics(results: Results) -> Iterator[Table]:
    scores = results.tables["scores"]
    rows = scores[scores["aggregation"] == "subjects"].reset_index(drop=True)
    folds = scores[scores["aggregation"] == "folds"].reset_index(drop=True)
    shown = {
        "Experiment": rows["experiment"],
        "Metric": rows["metric"].map(lambda metric: METRICS[metric].title),
        "Subjects' mean": decimals(rows["value"]),
        f"{results.level} interval": intervals(rows),
        "Folds' mean ± SD": decimals(folds["value"]) + " ± " + decimals(folds["sd"]),
        "Chance": decimals(rows["chance"]),
        "Majority class": decimals(rows["majority"]),
        "Null mean": decimals(rows["null_mean"]),
        "p": p_values(rows["p_value"]),
        "Undefined for": rows["n_undefined"],
    }
    note = (
        "Chance picks among a subject's classes; majority class gives the commonest. Lower "
        "is better for the Brier score and the calibration error. The last column counts the "
        "subjects who are left out because their windows hold one class."
    )
    yield Table("metrics", "Every metric", note, pd.DataFrame(shown), scores, folded=True)


def comparisons(results: Results) -> Iterator[Table]:
    if (rows := results.tables["comparisons"]).empty:
        return
    independence = results.headline["independence"]
    alike = rows["first"].map(independence) == rows["second"].map(independence)
    shown = {
        "First": rows["first"],
        "Second": rows["second"],
        "Difference": decimals(rows["difference"]),
        f"{results.level} interval": intervals(rows),
        "Subjects": rows["n_subjects"],
        "p": p_values(rows["p_value"]),
        "p (Holm)": p_values(rows["p_holm"]),
        "Shared windows": rows["shared_windows"],
        "Same independence": alike.map({True: "yes", False: "no"}),
    }
    note = (
        "Balanced accuracy of the first less the second, paired by subject, on the windows "
        "that both score if there are any. Holm's correction spans all rows; the intervals are "
        "not corrected. Where independence differs, "
        "the difference measures the split as much as the method."
    )
    yield Table("comparisons", "Paired comparisons", note, pd.DataFrame(shown), rows)


def calibration(results: Results) -> Iterator[Table]:
    if (rows := results.tables.get("curve")) is not None:
        shown = {
            "Experiment": rows["experiment"],
            "α": decimals(rows["alpha"], 2),
            "Balanced accuracy": decimals(rows[HEADLINE]),
            f"{results.level} interval": intervals(rows),
            "Subjects": rows["n_subjects"],
        }
        note = "α is the share of the target's windows that calibrates."
        yield Table("calibration-curve", "Score by α", note, pd.DataFrame(shown), rows, folded=True)


def subjects(results: Results) -> Iterator[Table]:
    rows = results.tables["subject_scores"]
    wide = rows.pivot(index=["dataset", "subject"], columns="experiment", values=HEADLINE)
    shown = wide[list(results.headline.index)].apply(decimals)
    shown = shown.rename_axis(["Data set", "Subject"]).reset_index(allow_duplicates=True)
    note = "A dash marks a subject who is not scored; subject-scores.csv gives the reason."
    yield Table("subjects", "Balanced accuracy by subject", note, shown, rows, folded=True)


def contraction(results: Results) -> Iterator[Table]:
    for dataset, rows in results.described("contraction").items():
        summary = rows.groupby("label", sort=False, as_index=False).agg(
            change=("change", "mean"),
            ci_low=("ci_low", "first"),
            ci_high=("ci_high", "first"),
            n_subjects=("change", "size"),
        )
        shown = {
            "Class": summary["label"],
            "Change in log-determinant": decimals(summary["change"]),
            f"{results.level} interval": intervals(summary),
            "Subjects": summary["n_subjects"],
        }
        note = (
            f"Covariance of the logarithms of {rows['features'].iloc[0]} in each class, against "
            f"{results.classes(dataset)[0]}, paired by subject at equal window counts. "
            "Contraction under load predicts an interval wholly below zero."
        )
        title = f"Phase-space volume in {dataset}"
        yield Table(f"contraction-{dataset}", title, note, pd.DataFrame(shown), summary)
