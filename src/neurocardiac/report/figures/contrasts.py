"""Figures that set experiments against one another."""

from collections.abc import Iterator

from neurocardiac.config.experiments import Experiment
from neurocardiac.report.figures import canvas
from neurocardiac.report.figures.scores import draw_scores
from neurocardiac.report.stored import HEADLINE, Results


def _uncalibrated(experiment: Experiment) -> object:
    """All that an experiment has in common with its zero-shot twin."""
    protocol = experiment.protocol.model_dump(exclude={"calibration", "alignment"})
    return experiment.dataset, experiment.tasks, experiment.model, experiment.required, protocol


def _zero_shot_twins(results: Results) -> dict[str, str]:
    """For each calibrated experiment that has one, the same experiment with no calibration."""
    experiments = [results.facts.experiments[name] for name in results.headline.index]
    return {
        calibrated.name: plain.name
        for calibrated in experiments
        for plain in reversed(experiments)
        if calibrated.protocol.alphas[0] > plain.protocol.alphas[0] == 0
        and _uncalibrated(calibrated) == _uncalibrated(plain)
    }


def calibration_curve(results: Results) -> Iterator[canvas.Plate]:
    if not (curves := results.by_experiment("curve")):
        return
    twins = _zero_shot_twins(results)
    figure, panels = canvas.panels(curves, 2.4)
    for axes, name, rows in panels:
        score = results.headline.loc[name]
        colour, marker = canvas.INDEPENDENCE[score["independence"]]
        percent = 100 * rows["alpha"]
        axes.vlines(percent, rows["ci_low"], rows["ci_high"], color=colour)
        axes.plot(percent, rows[HEADLINE], f"{marker}-", color=colour, label=score["independence"])
        if score["n_permutations"]:
            point = 100 * score["alpha"], score["null_mean"]
            axes.plot(*point, "D", color=canvas.GREY, fillstyle="none", label="null mean")
        if name in twins:
            plain = results.headline.loc[twins[name]]
            axes.vlines(0, plain["ci_low"], plain["ci_high"], color="black")
            axes.plot(0, plain["value"], "k^", label="zero-shot")
        axes.axhline(score["chance"], color="black", linestyle=":", label="chance")
        axes.set(ylim=(0, 1.02), xlabel="α (% of the target)", ylabel="Balanced accuracy")
    canvas.legend_below(figure)
    caption = f"Mean over subjects, with its {results.level} interval, at each calibration share."
    yield canvas.Plate("calibration-curve", "Calibration curve", caption, figure)


def zero_shot(results: Results) -> Iterator[canvas.Plate]:
    if not (twins := _zero_shot_twins(results)):
        return
    subjects = results.by_experiment("subject_scores")
    figure, panels = canvas.panels(twins, 2.4)
    for axes, name, twin in panels:
        score = results.headline.loc[name]
        colour, marker = canvas.INDEPENDENCE[score["independence"]]
        pairs = [subjects[own][HEADLINE].to_numpy() for own in (twin, name)]
        axes.plot([0, 1], pairs, color=canvas.GREY, alpha=0.4, linewidth=0.7)
        means = results.headline.loc[[twin, name], "value"]
        axes.plot(
            [0, 1], means, f"{marker}-", color=colour, linewidth=2, label=score["independence"]
        )
        axes.axhline(score["chance"], color="black", linestyle=":", label="chance")
        axes.set_xticks([0, 1], ["zero-shot", f"α = {score['alpha']:.0%}"])
        axes.set(xlim=(-0.3, 1.3), ylim=(0, 1.02), ylabel="Balanced accuracy")
    canvas.legend_below(figure)
    caption = "A thin line is one subject and the thick line their mean, with the same model."
    yield canvas.Plate("zero-shot-and-calibrated", "Zero-shot and calibrated", caption, figure)


def ablation(results: Results) -> Iterator[canvas.Plate]:
    families: dict[str, list[str]] = {}
    for name in results.headline.index:
        if parent := results.facts.experiments[name].ablation_of:
            families.setdefault(parent, []).append(name)
    if not families:
        return
    figure, panels = canvas.panels(families, 1.7, across=2)
    for axes, parent, names in panels:
        rows = results.headline.loc[names]
        draw_scores(axes, rows.set_axis(rows.index.str.removeprefix(f"{parent}-")))
    canvas.legend_below(figure, 4)
    caption = (
        f"Each modality alone and together, on identical windows, with {results.level} intervals."
    )
    yield canvas.Plate("modality-ablation", "Modality ablation", caption, figure)
