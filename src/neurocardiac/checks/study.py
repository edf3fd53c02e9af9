"""Every problem of a study at once."""

from dataclasses import dataclass, field

from neurocardiac.checks.design import design_warnings
from neurocardiac.checks.survey import Survey, noted, survey_dataset
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.experiments import Experiment, resolve_experiments
from neurocardiac.config.protocols import CrossDataset
from neurocardiac.config.study import Study
from neurocardiac.datasets import root_of
from neurocardiac.plan.study import Plan


@dataclass
class Findings:
    surveys: list[Survey] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    jobs: dict[str, int] = field(default_factory=dict)
    """By rule. Empty where the study cannot be planned."""


def check_study(study: Study) -> Findings:
    findings = Findings()
    problems = findings.problems
    experiments: list[Experiment] = []
    for name, settings in study.experiments.items():  # One at a time, so that each has its say.
        alone = {"experiments": {name: settings}}
        alone_statistics = study.statistics.model_copy(update={"compare": None})
        with noted(problems):
            own = study.model_copy(update={**alone, "statistics": alone_statistics})
            experiments += resolve_experiments(own).values()

    for name, dataset in study.cohorts.items():
        users = [experiment for experiment in experiments if name in experiment.datasets]
        if not users and not problems:
            findings.warnings.append(f"{name}: no experiment uses it, so it was not checked.")
            continue
        groups = {"waveform" if g == "embedding" else g for own in users for g in own.groups}
        survey = survey_dataset(name, dataset, root_of(dataset, study.data), groups)
        findings.surveys.append(survey)
        findings.warnings += [
            f"{name}: {warning}" for warning in (*survey.listing.warnings, *design_warnings(survey))
        ]
    problems += [problem for survey in findings.surveys for problem in survey.problems]
    findings.warnings += _unharmonised_references(study, experiments)

    planning: list[str] = []
    with noted(planning):
        for job in Plan(study).stages.jobs:
            findings.jobs[job.rule] = findings.jobs.get(job.rule, 0) + 1
    # Planning stops at the first missing file or bad row, which the survey has named already.
    named = {problem.partition(": ")[0] for problem in problems}
    problems += [problem for problem in planning if problem.partition(": ")[0] not in named]
    if any(own.uses_encoder for own in experiments):
        with noted(problems):
            _load_encoder(study.encoder)
    findings.problems = list(dict.fromkeys(problems))
    return findings


def _load_encoder(setting: str) -> None:
    from neurocardiac.models.deep.encoder_source import resolve_encoder

    resolve_encoder(setting)


def _unharmonised_references(study: Study, experiments: list[Experiment]) -> list[str]:
    return [
        f"{own.name}: both data sets keep the EEG reference that they were recorded with, which "
        "may differ. Set `bandpower.reference` in both."
        for own in experiments
        if isinstance(own.protocol, CrossDataset)
        and "bandpower" in own.groups
        and isinstance(dataset := study.cohorts[own.dataset], SignalDataset)
        and (eeg := dataset.bandpower)
        and not (eeg.average_reference or eeg.reference_channels)
    ]
