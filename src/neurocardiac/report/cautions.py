"""Everything that a reader must know before quoting a score, in plain words."""

from collections.abc import Iterable, Iterator
from math import exp, inf, log

from neurocardiac.evaluation.intervals import LEAST_PERMUTATIONS
from neurocardiac.report.stored import Results

_LEAKY_NULL_MARGIN = 0.05
_FEW_SUBJECTS = 10
_MUCH_FALLBACK = 0.2


def banners(results: Results) -> Iterator[str]:
    """What makes every number on the page something other than a finding."""
    if results.facts.incomplete:
        yield f"Incomplete. {results.facts.incomplete} Do not quote these numbers."
    if simulated := results.facts.simulated:
        yield (
            f"The data are simulated (data set{'s' * (len(simulated) > 1)} {listed(simulated)}). "
            "Their results show that the pipeline works, and say nothing about people."
        )
    if results.facts.untrained_encoder:
        yield (
            "The encoder is untrained-small: a small network with random weights, not ECG-FM. "
            "Its scores say nothing about CogAdapt."
        )


def cautions(results: Results) -> Iterator[str]:
    if not results.facts.experiments:
        return
    yield from _leaks(results)
    yield from chosen_on_these_data(results)
    for name, listing in results.facts.listings.items():
        yield from (f"{name}: {warning}" for warning in listing.warnings)
    yield from _missing_subjects(results)
    yield from _alignment(results)
    yield from _missing_signal(results)
    yield from _weak_statistics(results)


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _leaks(results: Results) -> Iterator[str]:
    nulls = results.by_experiment("null")
    for name, row in results.headline.iterrows():
        measured = row["n_permutations"] >= LEAST_PERMUTATIONS
        error = nulls[name]["balanced_accuracy"].sem() if measured else inf
        inflated = row["null_mean"] - row["chance"] > max(_LEAKY_NULL_MARGIN, 3 * error)
        evidence = (
            f" With the labels exchanged at random it still scores {row['null_mean']:.3f}, where "
            f"chance is {row['chance']:.3f}."
            if inflated
            else ""
        )
        shared = row["independence"] == "same-recording"
        if shared and results.facts.experiments[name].protocol.leaks_by_design:
            yield (
                f"{name}: this split leaks. It is tested on recordings that it was fitted to, so "
                f"the model can score by recognising the recording.{evidence} Its score alone is "
                "no evidence that workload was decoded."
            )
        elif shared:
            yield (
                f"{name} is tested on other parts of recordings that it has seen.{evidence} Judge "
                "its score against a permutation null, not against chance."
            )
        elif inflated:
            yield f"{name}: this split leaks.{evidence} Find out why before you quote it."


def chosen_on_these_data(results: Results) -> Iterator[str]:
    datasets, experiments = results.facts.study.datasets, results.facts.experiments.values()
    if any(
        e.model.kind == "recommended" and datasets[e.dataset].reader == "eegmat"
        for e in experiments
    ):
        yield (
            "The recommended model was designed on 24 of EEGMAT's subjects, which flatters its "
            "scores on them."
        )


def _missing_subjects(results: Results) -> Iterator[str]:
    subjects = results.tables["subject_scores"]
    for name, rows in results.by_experiment("subject_scores").items():
        classes = results.classes(results.facts.experiments[name].dataset)
        if absent := [label for label in classes if not rows[f"windows_in_{label}"].any()]:
            yield f"{name} tests no window of the class {listed(absent)}."
    missing = subjects[subjects["note"] != ""]
    cases: dict[tuple[str, str], list[str]] = {}
    for (experiment, note), rows in missing.groupby(["experiment", "note"], sort=False):
        cases.setdefault((listed(rows["subject"]), note), []).append(experiment)
    for (who, note), experiments in cases.items():
        yield f"Left out of the balanced accuracy of {listed(experiments)}: {who} ({note})."


def _alignment(results: Results) -> Iterator[str]:
    for design in results.tables["designs"].itertuples():
        if len(design.without_rest):
            yield f"{design.experiment} omits sessions with no rest: {listed(design.without_rest)}."
        if design.unevenly_centred:
            yield (
                f"{design.experiment} centres each subject on data with more of one class. A model "
                "can then tell the rarer class by its distance from the mean, with no effect of "
                "workload, and the permutation null does not show it."
            )
    for name, rows in results.by_experiment("subject_scores").items():
        if (share := rows["fallback_windows"].sum() / rows["windows"].sum()) > _MUCH_FALLBACK:
            rests = results.facts.experiments[name].protocol.reads_baselines
            why = " A baseline shorter than the HRV context cannot centre it." * rests
            yield f"{name} decodes {share:.0%} of its windows without HRV.{why}"


def _missing_signal(results: Results) -> Iterator[str]:
    quality = results.tables["quality"]
    for (dataset, group), rows in quality.groupby(["dataset", "group"], sort=False):
        if (rows["warm_up"] + rows["no_signal"] == rows["windows"]).all() and rows[
            "no_signal"
        ].any():
            continue  # The study has no such signal at all, and its methods say what it used.
        by_recording = rows.groupby("recording").sum(numeric_only=True)
        unusable = by_recording[by_recording["usable"] == 0]
        short = unusable["windows"] == unusable["warm_up"]
        silent = ~short & (unusable["no_heartbeat"] > 0)
        for chosen, what in (
            (silent, "no heartbeat was found in {}. A fused model decodes these from EEG alone"),
            (~short & ~silent, f"{group} is unusable throughout {{}}"),
            (short & (group == quality["group"].iloc[0]), "no window of {} outlasts the warm-up"),
        ):
            if chosen.any():
                yield f"{dataset}: {what.replace('{}', listed(unusable.index[chosen]))}."


def _weak_statistics(results: Results) -> Iterator[str]:
    headline = results.headline
    if conditional := list(headline.index[headline["interval"] == "conditional"]):
        yield (
            f"The intervals of {listed(conditional)} are conditional on the fitted models, and "
            "may be too narrow: too few permutations were run to measure how the folds depend "
            "on one another."
        )
    if few := list(headline.index[headline["n_subjects"] < _FEW_SUBJECTS]):
        yield f"Fewer than {_FEW_SUBJECTS} subjects are scored in {listed(few)}."
    for design in results.tables["designs"].itertuples():
        permutations = headline.at[design.experiment, "n_permutations"]
        if permutations and design.log_labellings < log(permutations + 1):
            labellings = round(exp(design.log_labellings))
            yield (
                f"{design.experiment}: its label blocks can be arranged in only {labellings} "
                f"ways, so no p-value much below {1 / labellings:.2g} is possible."
            )
        alpha = headline.at[design.experiment, "alpha"]
        if design.calibration_share < 0.9 * alpha:
            yield (
                f"{design.experiment}: calibration got {design.calibration_share:.0%} of the "
                f"target and not {alpha:.0%}, since it takes as many windows of each class."
            )
