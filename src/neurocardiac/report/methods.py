"""A methods section, written from the config so that it cannot drift from what ran."""

from collections.abc import Iterator

from neurocardiac.config.datasets import FeatureTable, SignalDataset
from neurocardiac.config.features import BandPower
from neurocardiac.config.ptb_xl import PtbXl
from neurocardiac.report.experiment_methods import describe_model, describe_protocol
from neurocardiac.report.stored import Results

_ENGINE = (
    "The Neuro-Cardiac Symbiotic Engine: A Multimodal Fusion Architecture for Cognitive State "
    "Decoding via High-Performance Computing."
)
_COGADAPT = (
    "Mousavi et al. (2026). CogAdapt: Transferring Clinical ECG Foundation Models to Wearable "
    "Cognitive Load Assessment via Lead Adaptation. arXiv:2605.22774."
)
_ECG_FM = "ECG-FM: huggingface.co/wanglab/ecg-fm (MIT licence)."
_PTB_XL = "Wagner et al. (2020). PTB-XL. PhysioNet. CC BY 4.0."
_SOFTWARE = (
    "MNE-Python: Gramfort et al. (2013), Frontiers in Neuroscience 7:267.",
    "NeuroKit2: Makowski et al. (2021), Behavior Research Methods 53:1689.",
    "scikit-learn: Pedregosa et al. (2011), Journal of Machine Learning Research 12:2825.",
    "Snakemake: Mölder et al. (2021), F1000Research 10:33.",
)


def methods(results: Results) -> Iterator[str]:
    """Paragraphs: one for each data set and experiment, then the statistics."""
    for name in results.facts.listings:
        yield " ".join(_dataset(name, results))
    for name, _ in results.facts.clinical:
        yield (
            f"LeadBridge was pre-trained with a smooth L1 loss on the normal records of {name}, "
            "split by patient into 70% for training, 10% for stopping and 20% for testing."
        )
    if results.facts.experiments:
        yield from _experiments(results)
        yield (
            "Each metric was computed for each subject on non-overlapping windows, then averaged "
            f"over subjects. {results.level} intervals come from "
            f"{results.facts.study.statistics.bootstrap:,} bootstrap resamples of the subjects, "
            "widened by Student's t and, where marked null-adjusted, by the dependence between "
            "folds that the permutation null shows. Experiments were compared by paired t tests "
            "over subjects, with the same widening and Holm's correction."
        )


def citations(results: Results) -> list[str]:
    facts = results.facts
    cited = [listing.citation for listing in facts.listings.values() if listing.citation]
    cited += [_PTB_XL for _, settings in facts.clinical if isinstance(settings, PtbXl)]
    cited += [_ENGINE for own in facts.experiments.values() if own.model.kind == "forest"]
    cited += [_COGADAPT] * bool(results.deep_experiments or facts.clinical)
    cited += [_ECG_FM] * facts.uses_encoder
    return list(dict.fromkeys([*cited, *_SOFTWARE]))


def _experiments(results: Results) -> Iterator[str]:
    experiments = results.facts.experiments
    for design in results.tables["designs"].itertuples():
        if (experiment := experiments[design.experiment]).ablation_of:
            continue
        model = describe_model(experiment, design, results.facts)
        text = f"In {experiment.name}, {model} {describe_protocol(experiment)}"
        if any(other.ablation_of == experiment.name for other in experiments.values()):
            text += " Its ablations used only the windows in which every feature group was usable."
        if count := results.headline.at[experiment.name, "n_permutations"]:
            text += f" The whole protocol was rerun {count} times after exchanging the labels of "
            text += f"{design.exchange}."
        yield text


def _dataset(name: str, results: Results) -> Iterator[str]:
    settings = results.facts.study.datasets[name]
    quality = results.tables["quality"].loc[lambda table: table["dataset"] == name]
    yield (
        f"The {'simulated ' * (name in results.facts.simulated)}data set {name} gave "
        f"{quality['recording'].nunique()} recordings of {quality['subject'].nunique()} "
        f"subjects, in the classes {', '.join(results.classes(name))}."
    )
    if isinstance(settings, FeatureTable):
        yield f"Its features came ready-made, in windows of {settings.window_seconds:g} s."
    elif isinstance(settings, SignalDataset):
        yield from _signals(settings, set(quality.loc[quality["usable"] > 0, "group"]))
        if quality["warm_up"].any():
            seconds = settings.warm_up_seconds
            yield f"Windows that end within a recording's first {seconds:g} s were left out."


def _signals(settings: SignalDataset, used: set[str]) -> Iterator[str]:
    yield f"Windows of {settings.windows.seconds:g} s began every {settings.windows.step:g} s."
    if settings.bandpower and "bandpower" in used:
        low, high = settings.bandpower.passband
        bands = (f"{band} {a:g}–{b:g}" for band, (a, b) in settings.bandpower.bands.items())
        yield (
            f"EEG passed a zero-phase FIR filter ({low:g}–{high:g} Hz), and Welch's method (Hann "
            "segments of half a window, 50% overlap) gave the power of every channel that all "
            f"recordings share in each band ({', '.join(bands)} Hz)."
        )
        yield from _cleaning(settings.bandpower)
    if settings.hrv and "hrv" in used:
        yield (
            "Heart rate, SDNN and RMSSD were measured over the "
            f"{settings.hrv.context_seconds:g} s that end with each window, where normal beats "
            f"covered at least {settings.hrv.min_coverage:.0%} of that time."
        )
    if settings.waveform and used & {"waveform", "embedding"}:
        yield (
            f"For the deep models the ECG, taken as lead {', '.join(settings.waveform.leads)}, was "
            "resampled to 500 Hz, band-passed at 0.5–40 Hz and z-scored in each window (chest "
            f"reference: {settings.waveform.chest_reference})."
        )


def _cleaning(settings: BandPower) -> Iterator[str]:
    reference = (
        "the average" if settings.average_reference else ", ".join(settings.reference_channels)
    )
    steps = {
        "the EOG was regressed out": settings.regress_eog,
        "poor channels were interpolated by spherical splines": settings.interpolate,
        f"the EEG was re-referenced to {reference}": reference,
    }
    if done := [step for step, taken in steps.items() if taken]:
        yield f"Within each window, {'; '.join(done)}."
    if settings.reject_above is not None:
        yield (
            f"Windows with over {settings.reject_above:.0%} of channels flat, clipped or above "
            f"{settings.noisy_microvolts:g} µV RMS were rejected, without regard to their labels."
        )
