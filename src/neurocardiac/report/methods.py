"""A methods paragraph, written from the config so that it cannot drift from what ran."""

from collections.abc import Iterator

from neurocardiac.config import datasets, models, protocols
from neurocardiac.config.experiments import Experiment
from neurocardiac.report.stored import Results

_GROUPS = {"bandpower": "EEG band power", "hrv": "HRV"}
_CALIBRATION = {
    "other-recordings": "drawn, balanced by class, from recordings that were not tested",
    "recording-start": "taken, balanced by class, from the start of the tested recordings, with "
    "no raw signal in common with a test window",
    "as-published": "drawn at random from the tested recordings",
}
_ALIGNMENT = {
    "source": "",
    "calibration": " Each subject's task was z-scored separately, the target by its calibration windows.",
    "unlabelled": " Each subject's task was z-scored separately, the target by its own unlabelled windows.",
}
_TRAINED_ON = {
    "subject": "the same subject",
    "others": "the other subjects",
    "everyone": "all subjects",
}
_CITATIONS = (
    "The Neuro-Cardiac Symbiotic Engine: A Multimodal Fusion Architecture for Cognitive State "
    "Decoding via High-Performance Computing.",
    "MNE-Python: Gramfort et al. (2013), Frontiers in Neuroscience 7:267.",
    "NeuroKit2: Makowski et al. (2021), Behavior Research Methods 53:1689.",
    "scikit-learn: Pedregosa et al. (2011), Journal of Machine Learning Research 12:2825.",
    "Snakemake: Mölder et al. (2021), F1000Research 10:33.",
)


def methods(results: Results) -> Iterator[str]:
    """Paragraphs: one for each data set and experiment, then the statistics."""
    for name in results.facts.listings:
        yield " ".join(_dataset(name, results))
    designs = results.tables["designs"].set_index("experiment")
    for name, design in designs.iterrows():
        experiment = results.facts.experiments[name]
        if experiment.ablation_of:
            continue
        yield " ".join(
            [
                f"In {name}, {_model(experiment, design['n_features'])}",
                _protocol(experiment),
                *_ablation(experiment, results),
                *_permutations(results.headline.at[name, "n_permutations"], design["exchange"]),
            ]
        )
    yield (
        "Each metric was computed for each subject on non-overlapping windows, then averaged "
        f"over subjects. {results.level} intervals come from "
        f"{results.facts.study.statistics.bootstrap:,} bootstrap resamples of the subjects, "
        "widened by Student's t and, where marked null-adjusted, by the dependence between folds "
        "that the permutation null shows. Experiments were compared by paired t tests over "
        "subjects, with the same widening and Holm's correction."
    )


def citations(results: Results) -> list[str]:
    data = [listing.citation for listing in results.facts.listings.values() if listing.citation]
    return list(dict.fromkeys([*data, *_CITATIONS]))


def _dataset(name: str, results: Results) -> Iterator[str]:
    settings = results.facts.study.datasets[name]
    quality = results.tables["quality"].loc[lambda table: table["dataset"] == name]
    yield (
        f"The {'simulated ' * (name in results.facts.simulated)}data set {name} gave "
        f"{quality['recording'].nunique()} recordings of {quality['subject'].nunique()} "
        f"subjects, in the classes {', '.join(results.classes(name))}."
    )
    if not isinstance(settings, datasets.SignalDataset):
        yield f"Its features came ready-made, in windows of {settings.window_seconds:g} s."
        return
    yield f"Windows of {settings.windows.seconds:g} s began every {settings.windows.step:g} s."
    used = set(quality["group"])
    if settings.bandpower and "bandpower" in used:
        low, high = settings.bandpower.passband
        bands = (f"{band} {a:g}–{b:g}" for band, (a, b) in settings.bandpower.bands.items())
        yield (
            f"EEG passed a zero-phase FIR filter ({low:g}–{high:g} Hz), and Welch's method (Hann "
            "segments of half a window, 50% overlap) gave the power of every channel that all "
            f"recordings share in each band ({', '.join(bands)} Hz)."
        )
    if settings.hrv and "hrv" in used:
        yield (
            "Heart rate, SDNN and RMSSD were measured over the "
            f"{settings.hrv.context_seconds:g} s that end with each window, where normal beats "
            f"covered at least {settings.hrv.min_coverage:.0%} of that time."
        )
    if settings.warm_up_seconds > settings.windows.seconds:
        yield f"Windows that end within a recording's first {settings.warm_up_seconds:g} s were left out."


def _model(experiment: Experiment, n_features: int) -> str:
    model = experiment.model
    read = " and ".join(_GROUPS.get(group, group) for group in model.features)
    inputs = f"{n_features} features ({read})"
    match model:
        case models.Forest():
            text = (
                f"{inputs} were z-scored, the best {min(model.top_features, n_features)} were "
                f"kept by ANOVA F, and a random forest of {model.trees} trees ({model.backend}) "
                "was fitted, all on training windows."
            )
        case models.Logistic():
            text = (
                f"{inputs} were {'log-transformed and ' * model.log}z-scored for a "
                f"class-balanced logistic regression (L2, C = {model.c:g})."
            )
    fallback = set(model.features) - set(experiment.required)
    return text + " A model trained without HRV decoded the windows that lacked it." * bool(
        fallback
    )


def _protocol(experiment: Experiment) -> str:
    protocol = experiment.protocol
    match protocol:
        case protocols.Loso():
            text = "Each subject was left out and tested in turn."
        case protocols.CrossSession():
            text = f"Each session was tested after training on the other sessions of {_TRAINED_ON[protocol.train_on]}."
        case protocols.CrossTask():
            text = (
                f"Each subject's {protocol.target} was tested after training on the "
                f"{protocol.source} of {_TRAINED_ON[protocol.train_on]}."
            )
        case protocols.CrossDataset():
            text = f"It was trained on {protocol.source} and tested on {experiment.dataset}."
        case protocols.RandomWindows():
            text = (
                f"A random {protocol.train_share:.0%} of all windows trained it and the rest "
                f"tested it, {protocol.repeats} times."
            )
    if experiment.tasks:
        text += f" Only {' and '.join(experiment.tasks)} was used."
    if not isinstance(protocol, protocols.Transfer):
        return text
    if calibration := protocol.calibration:
        text += (
            f" Labelled windows, {calibration.alpha:.0%} of the target, "
            f"{_CALIBRATION[calibration.source]}, joined the training data "
            f"({protocol.draws} draw{'s' * (protocol.draws > 1)})."
        )
    return text + _ALIGNMENT[protocol.alignment]


def _ablation(experiment: Experiment, results: Results) -> Iterator[str]:
    if any(other.ablation_of == experiment.name for other in results.facts.experiments.values()):
        yield "Its ablations used only the windows in which every feature group was usable."


def _permutations(count: int, exchange: str) -> Iterator[str]:
    if count:
        yield f"The whole protocol was rerun {count} times after exchanging the labels of {exchange}."
