"""CogAdapt's two tables, from this study's results."""

from collections.abc import Iterator

import pandas as pd

from neurocardiac.report.stored import Results
from neurocardiac.report.tables import Table, decimals


def deep_models(results: Results) -> Iterator[Table]:
    if not (names := results.deep_experiments):
        return
    metrics = {"accuracy": "Accuracy", "f1": "Macro F1", "auroc": "AUROC"}
    scores = {metric: results.scores(metric, "folds").loc[names] for metric in metrics}
    first = scores["accuracy"]
    shown = {
        "Experiment": first.index,
        "Protocol": first["protocol"],
        "Independence": first["independence"],
        **{
            title: decimals(scores[m]["value"]) + " ± " + decimals(scores[m]["sd"])
            for m, title in metrics.items()
        },
        "Majority accuracy": decimals(first["majority"]),
        "Majority F1": decimals(scores["f1"]["majority"]),
    }
    note = (
        "Mean and standard deviation over folds, laid out as CogAdapt's table 1, beside what "
        "always giving the commonest answer scores."
    )
    values = pd.concat(scores.values()).reset_index()
    yield Table("deep-models", "Deep models", note, pd.DataFrame(shown), values)


def reconstruction(results: Results) -> Iterator[Table]:
    for dataset, rows in results.described("reconstruction_scores").items():
        shown = {
            "Lead": (rows["lead"] + rows["is_input"].map({True: " (input)", False: ""})).unique()
        }
        for column, title, places in (("rmse_uv", "RMSE (µV)", 1), ("correlation", "r", 3)):
            for method, own in rows.groupby("method", sort=False):
                shown[f"{title}, {method}"] = decimals(own[column], places).to_numpy()
        note = (
            f"Over {rows['n_records'].iloc[0]} records of patients whom no method saw, laid out "
            "as CogAdapt's table 2."
        )
        yield Table(
            "reconstruction", f"Lead reconstruction in {dataset}", note, pd.DataFrame(shown), rows
        )
