"""The report's sections, and what each holds, in order."""

from collections.abc import Callable, Iterator

from neurocardiac.report import record_tables, score_tables
from neurocardiac.report.figures import contrasts, features, physiology, scores, spaces, subjects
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
    "Data quality": [record_tables.quality, record_tables.left_out],
    "Methods": [],
    "Provenance": [record_tables.provenance, record_tables.resources],
}
