"""The job that puts each trained model in its place, with a card that holds its honest scores."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from neurocardiac.atomic import written_whole
from neurocardiac.deploy.bundle import Manifest
from neurocardiac.report.cautions import banners, chosen_on_these_data
from neurocardiac.report.experiment_methods import describe_model, describe_protocol
from neurocardiac.report.facts import StudyFacts
from neurocardiac.report.spreadsheets import write_csv
from neurocardiac.report.stamps import stamped
from neurocardiac.report.stored import Results

_CALIBRATION = {
    "source": "none",
    "rest": "a recording of the person at rest, in the same session",
    "session": "recordings of the same session that span all classes, unlabelled",
    "unlabelled": "recordings of the person that span all classes, unlabelled",
}


def publish_bundles(
    models: Mapping[str, Path],
    facts: StudyFacts,
    gathered: Path,
    folders: Sequence[Path],
    output: Path,
) -> None:
    results = Results.read(facts, gathered, {})
    scores = results.tables["scores"]
    with stamped(output):
        for (name, model), folder in zip(models.items(), folders, strict=True):
            with written_whole(folder) as draft:
                shutil.copytree(
                    model, draft, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile
                )
                write_csv(scores[scores["experiment"] == name], draft / "scores.csv")
                card = _card(name, Manifest.read(model), results)
                (draft / "README.md").write_text(card, encoding="utf-8")


def _card(name: str, manifest: Manifest, results: Results) -> str:
    facts = results.facts
    experiment, score = facts.experiments[name], results.headline.loc[name]
    listing = facts.listings[experiment.dataset]
    (design,) = results.by_experiment("designs")[name].itertuples()
    null = (
        f" Under exchanged labels it scores {score['null_mean']:.3f} (p = {score['p_value']:.3f}, "
        f"{score['n_permutations']} permutations)."
    )
    paragraphs = [
        f"# Model card: {name}",
        *(f"**{banner}**" for banner in banners(results)),
        f"Trained on all subjects of {experiment.dataset}, to tell apart: "
        f"{', '.join(manifest.classes)}. For it, " + describe_model(experiment, design, facts),
        "## Score",
        f"Balanced accuracy {score['value']:.3f} ({results.level} interval {score['ci_low']:.3f} "
        f"to {score['ci_high']:.3f}, {score['interval']}) over {score['n_subjects']} subjects, "
        f"where chance is {score['chance']:.3f}.{null * bool(score['n_permutations'])} "
        f"Independence: {score['independence']}. Target data: {score['target_data']}. "
        f"{describe_protocol(experiment)} scores.csv has every metric.",
        "These are the scores of models trained as this one was, each without its test data. This "
        "model has seen every recording of the study, so its output on those is no evidence.",
        "## Input",
        f"EEG channels: {', '.join(manifest.channels) or 'none'}. "
        f"Calibration: {_CALIBRATION[manifest.alignment]}.",
        "## Limits",
        "The score holds for this study's task, people and equipment. Nothing here shows that it "
        "carries over to others, and the model is no medical device.",
        *chosen_on_these_data(results),
        *listing.warnings,
        listing.citation,
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
