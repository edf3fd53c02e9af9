"""The report's sections, and what each holds, in order."""

from collections.abc import Callable, Iterator

from neurocardiac.report import network_tables, record_tables, score_tables
from neurocardiac.report.figures import (
    contrasts,
    features,
    networks,
    physiology,
    quality,
    scores,
    spaces,
    subjects,
)
from neurocardiac.report.figures.canvas import Plate
from neurocardiac.report.stored import Results
from neurocardiac.report.tables import Table

Part = Callable[[Results], Iterator[Table | Plate]]
"""Yields nothing where the study lacks what it shows."""

SECTIONS: dict[str, list[Part]] = {
    "Scores": [
        score_tables.headline,
        scores.overview,
        scores.null,
        score_tables.all_metrics,
        scores.confusion,
        scores.radar,
        scores.reliability,
    ],
    "Comparisons": [
        score_tables.comparisons,
        contrasts.ablation,
        contrasts.zero_shot,
        contrasts.calibration_curve,
        score_tables.calibration,
    ],
    "Deep models": [
        network_tables.deep_models,
        networks.across_scenarios,
        networks.plasticity,
        networks.training,
    ],
    "Lead reconstruction": [network_tables.reconstruction, networks.reconstruction],
    "Subjects": [
        subjects.each_subject,
        subjects.raincloud,
        subjects.cumulative,
        score_tables.subjects,
    ],
    "Explanation": [
        features.stability,
        features.topomaps,
        features.shap_summary,
        spaces.umap,
        spaces.state_space,
        score_tables.contraction,
        physiology.violins,
        physiology.sdnn_against_rmssd,
        physiology.autonomic_density,
        physiology.connectome,
        spaces.subject_clusters,
    ],
    "Data quality": [record_tables.quality, record_tables.left_out, quality.each_subject],
    "Methods": [],
    "Provenance": [record_tables.provenance, record_tables.resources],
}


def sections_of(results: Results) -> dict[str, list[Part]]:
    """A study may have no experiment, and only reconstruct leads."""
    always = ("Lead reconstruction", "Methods", "Provenance")
    return {
        title: parts
        for title, parts in SECTIONS.items()
        if results.facts.experiments or title in always
    }
