"""Every rule with intermediate outputs, and where they lie under the study's folder."""

from pathlib import Path

from neurocardiac.plan.stage import Job, Stage


class Stages:
    def __init__(self, root: Path) -> None:
        self.simulate_subject = Stage("simulate_subject", root, "simulated/{dataset}/{subject}")
        self.extract_features = Stage(
            "extract_features", root, "features/{dataset}/{subject}/{group}", ".zarr"
        )
        self.simulate_records = Stage("simulate_records", root, "simulated-records/{dataset}")
        self.check_encoder = Stage("check_encoder", root, "encoder/checked", ".txt")
        self.train_bridge = Stage("train_bridge", root, "bridges/{leads}")
        self.embed_subject = Stage("embed_subject", root, "embeddings/{dataset}/{subject}", ".zarr")
        self.join_cohort = Stage("join_cohort", root, "cohorts/{dataset}/{group}", ".parquet")
        self.describe_features = Stage("describe_features", root, "descriptions/{dataset}")
        self.audit_design = Stage("audit_design", root, "experiments/{experiment}/design", ".json")
        self.fit_fold = Stage("fit_fold", root, "experiments/{experiment}/folds/{fold}")
        self.train_fold = Stage("train_fold", root, "networks/{experiment}/folds/{fold}")
        self.permute_network = Stage(
            "permute_network", root, "networks/{experiment}/null/{chunk}", ".parquet"
        )
        self.fit_model = Stage("fit_model", root, "experiments/{experiment}/model")
        self.train_model = Stage("train_model", root, "networks/{experiment}/model")
        self.bundle = Stage("bundle", root, "stamps/bundle")
        self.permute = Stage("permute", root, "experiments/{experiment}/null/{chunk}", ".parquet")
        self.gather = Stage("gather", root, "stamps/gather")
        self.report = Stage("report", root, "stamps/report")

    @property
    def jobs(self) -> list[Job]:
        return [job for stage in vars(self).values() for job in stage.jobs]
