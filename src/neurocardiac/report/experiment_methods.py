"""Each model and protocol in the words of a methods section."""

from typing import Any

from neurocardiac.config import deep, models, protocols
from neurocardiac.config.experiments import Experiment
from neurocardiac.report.facts import StudyFacts

_GROUPS = {"bandpower": "EEG band power", "hrv": "HRV", "embedding": "frozen encoder embeddings"}
_SCENARIOS = {"A": "none", "B": "the top two layers", "C": "all"}
_TRAINED_ON = {
    "subject": "the same subject",
    "others": "the other subjects",
    "everyone": "all subjects",
}
_CALIBRATION = {
    "other-recordings": "drawn, balanced by class, from recordings that were not tested",
    "recording-start": "taken, balanced by class, from the start of the tested recordings, with "
    "no raw signal in common with a test window",
    "as-published": "drawn at random from the tested recordings",
}
_ALIGNMENT = {
    "calibration": "Each subject's task was z-scored, the target by its calibration windows.",
    "unlabelled": "Each subject's task was z-scored, the target by its own unlabelled windows.",
    "session": "Each session was centred on its own mean, the tested ones included.",
}
_REST = {"baseline": "a rest recording that was not scored", "first-class": "its scored rest"}


def describe_model(experiment: Experiment, design: Any, facts: StudyFacts) -> str:
    """`design` is the experiment's row of the designs table."""
    groups, n_features = design.groups, design.n_features
    model = experiment.model
    inputs = (
        f"{n_features} features ({' and '.join(_GROUPS.get(group, group) for group in groups)})"
    )
    fallback = " A model without HRV decoded the windows that lacked it." * (
        "hrv" in groups[1:] and "hrv" not in experiment.required
    )
    match model:
        case models.Forest():
            return (
                f"{inputs} were z-scored, the best {min(model.top_features, n_features)} were "
                f"kept by ANOVA F, and a random forest of {model.trees} trees ({model.backend}) "
                f"was fitted, all on training windows.{fallback}"
            )
        case models.Logistic():
            return (
                f"{inputs} were {'log-transformed and ' * model.log}z-scored for a "
                f"class-balanced logistic regression (L2, C = {model.c:g}).{fallback}"
            )
        case models.Recommended():
            smoothing = (
                " Features were first averaged over recent windows, so that a prediction reads up "
                f"to {design.support_seconds:.3g} s of raw signal; windows too near a recording's "
                "start for that were left out."
            )
            return (
                f"{inputs} were log-transformed and z-scored, and each group had a ridge "
                "regression whose penalty and weight were cross-validated within the training "
                f"data; their evidence was summed.{smoothing * bool(model.history_seconds)}"
            )
        case deep.CogAdapt():
            chain = f", starting from scenario {model.earlier.scenario}" if model.earlier else ""
            return (
                f"LeadBridge ({model.bridge}), the encoder ({facts.settings['encoder']}) and a "
                f"head were fine-tuned in ProFine scenario {model.scenario}{chain}, which trains "
                f"{_SCENARIOS[model.scenario]} of the encoder. {_training(experiment)}"
            )
        case _:
            return f"the {model.kind} baseline was trained from scratch. {_training(experiment)}"


def _training(experiment: Experiment) -> str:
    keys = {
        "epochs",
        "batch_size",
        "patience",
        "rate",
        "head_rate",
        "bridge_rate",
        "encoder_rates",
        "depth_decay",
    }
    changed = experiment.model.model_dump(mode="json", include=keys, exclude_none=True)
    departures = ", ".join(f"{key} = {value}" for key, value in changed.items())
    on_test = getattr(experiment.protocol, "as_published", False)
    return (
        f"Hyperparameters were CogAdapt's{f', but for {departures}' if changed else ''}. Training "
        f"stopped on {'the test windows' if on_test else 'data held out of the training side'}."
    )


def describe_protocol(experiment: Experiment) -> str:
    protocol = experiment.protocol
    sentences = [_split(experiment)]
    if experiment.tasks:
        sentences.append(f"Only {' and '.join(experiment.tasks)} was used.")
    if experiment.holdout:
        sentences.append("Only the subjects held out of all tuning were scored.")
    if isinstance(protocol, protocols.Transfer):
        if calibration := protocol.calibration:
            sentences.append(
                f"Labelled windows, {calibration.alpha:.0%} of the target, "
                f"{_CALIBRATION[calibration.source]}, joined the training data "
                f"({protocol.draws} draw{'s' * (protocol.draws > 1)})."
            )
        seconds, source = protocol.rest.seconds, _REST[protocol.rest.source]
        rest = f"Each session was centred on the first {seconds:g} s of {source}."
        sentences.append({**_ALIGNMENT, "rest": rest}.get(protocol.alignment, ""))
    return " ".join(sentences).strip()


def _split(experiment: Experiment) -> str:
    match protocol := experiment.protocol:
        case protocols.CrossSession():
            whose = _TRAINED_ON[protocol.train_on]
            return f"Each session was tested after training on the other sessions of {whose}."
        case protocols.CrossTask():
            return (
                f"Each subject's {protocol.target} was tested after training on the "
                f"{protocol.source} of {_TRAINED_ON[protocol.train_on]}."
            )
        case protocols.CrossDataset():
            return f"It was trained on {protocol.source} and tested on {experiment.dataset}."
        case protocols.KFold(as_published=True):
            return (
                f"Single windows of all subjects were dealt into {protocol.folds} stratified folds."
            )
        case protocols.KFold():
            return (
                f"Whole label blocks of all subjects were dealt into {protocol.folds} folds, and "
                "training windows that shared raw signal with a test window were purged."
            )
        case protocols.RandomWindows():
            return (
                f"A random {protocol.train_share:.0%} of all windows trained it and the rest "
                f"tested it, {protocol.repeats} times."
            )
        case _:
            return "Each subject was left out and tested in turn."
