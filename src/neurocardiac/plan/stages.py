"""Every rule: the function that its jobs call, and where they write under the study's folder."""

from functools import partial
from pathlib import Path

from neurocardiac.plan.stage import Job, Stage


class Stages:
    def __init__(self, root: Path) -> None:
        stage = partial(Stage, root)
        self.simulate_subject = stage(
            "simulate_subject",
            "datasets.simulation.subject:simulate_subject",
            "simulated/{dataset}/{subject}",
        )
        self.extract_features = stage(
            "extract_features",
            "windows.extraction:extract_subject",
            "features/{dataset}/{subject}/{group}.zarr",
        )
        self.simulate_records = stage(
            "simulate_records",
            "datasets.simulation.subject:simulate_records",
            "simulated-records/{dataset}",
        )
        self.check_encoder = stage(
            "check_encoder", "evaluation.pretraining:check_encoder", "encoder/checked.txt"
        )
        self.train_bridge = stage(
            "train_bridge", "evaluation.pretraining:train_bridge", "bridges/{leads}"
        )
        self.embed_subject = stage(
            "embed_subject",
            "evaluation.pretraining:embed_subject",
            "embeddings/{dataset}/{subject}.zarr",
        )
        self.join_cohort = stage(
            "join_cohort", "windows.cohort:join_cohort", "cohorts/{dataset}/{group}.parquet"
        )
        self.describe_features = stage(
            "describe_features", "evaluation.description:describe", "descriptions/{dataset}"
        )
        self.audit_design = stage(
            "audit_design", "evaluation.design:audit_design", "experiments/{experiment}/design.json"
        )
        self.fit_fold = stage(
            "fit_fold", "evaluation.predictions:fit_fold", "experiments/{experiment}/folds/{fold}"
        )
        self.train_fold = stage(
            "train_fold", "evaluation.predictions:fit_fold", "networks/{experiment}/folds/{fold}"
        )
        self.permute_network = stage(
            "permute_network",
            "evaluation.null:run_permutations",
            "networks/{experiment}/null/{chunk}.parquet",
        )
        self.fit_model = stage(
            "fit_model", "deploy.training:fit_model", "experiments/{experiment}/model"
        )
        self.train_model = stage(
            "train_model", "deploy.training:fit_model", "networks/{experiment}/model"
        )
        self.bundle = stage("bundle", "deploy.publishing:publish_bundles", "stamps/bundle")
        self.permute = stage(
            "permute",
            "evaluation.null:run_permutations",
            "experiments/{experiment}/null/{chunk}.parquet",
        )
        self.gather = stage("gather", "report.gather:gather", "stamps/gather")
        self.report = stage("report", "report.page:write_report", "stamps/report")

    @property
    def jobs(self) -> list[Job]:
        return [job for stage in vars(self).values() for job in stage.jobs]
