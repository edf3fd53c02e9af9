"""Study folders for the rows that go through Snakemake."""

import yaml
from harness import command

FOREST = {"e": {"model": "forest", "protocol": "loso"}}


def write_study(folder, datasets, experiments, **keys):
    """Returns the study's plan."""
    from neurocardiac.config.validation import validate
    from neurocardiac.plan.study import Plan
    from neurocardiac.study_folder import make_study_folder

    make_study_folder(folder)
    config = {"study": "s", "datasets": datasets, "experiments": experiments}
    config |= {"data": str(folder / "data"), "results": str(folder / "results"), **keys}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
    return Plan(validate(config))


def snakemake(folder, jobs):
    """A contestant that runs these jobs on one core."""
    return command(folder, "snakemake", "-c1", *(job.output for job in jobs))
