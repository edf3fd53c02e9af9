"""Starting, planning and running whole studies."""

import os
from pathlib import Path

import yaml
from harness import Contest, case, command
from signal_cases import RECIPE
from support.studies import plan_in, run_in_process

from neurocardiac.study_folder import make_study_folder

DATA = Path(os.environ.get("NEUROCARDIAC_TEST_DATA", Path(__file__).parents[2] / "shared/data"))


def study(folder, datasets, experiments, **keys):
    make_study_folder(folder)
    config = {"study": "s", "datasets": datasets, "experiments": experiments, **keys}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
    return config


@case("--help", "snakemake --version", {"": None})
def start_up(_, folder, seed):
    return Contest(
        command(folder, "neurocardiac", "--help"), command(folder, "snakemake", "--version")
    )


@case("Dry run of 10 experiments", "", {"30 subjects": 30, "300 subjects": 300})
def dry_run(subjects, folder, seed):
    experiments = {
        f"e{n}": {"model": {"kind": "forest", "trees": 10 + n}, "protocol": "loso"}
        for n in range(10)
    }
    study(folder, {"simulated": {"subjects": subjects}}, experiments)
    return Contest(command(folder, "snakemake", "-n"), rounds=2)


def last_jobs(rule):
    def contest(subjects, folder, seed):
        cohort = {
            "subjects": subjects,
            "sessions": 1,
            "channels": 8,
            "sfreq": 125,
            "hrv": {"context_seconds": 10},
        }
        experiments = {"e": {"model": "recommended", "protocol": "loso", "shap_windows": 10}}
        config = study(folder, {"simulated": cohort}, experiments, seed=seed)
        plan = run_in_process(plan_in(folder, config), "gather")
        if rule == "report":
            run_in_process(plan, "describe_features")
        target = getattr(plan.stages, rule).jobs[0].output.relative_to(folder)
        return Contest(command(folder, "snakemake", "-c1", target), rounds=1)

    contest.__name__ = contest.__qualname__ = rule
    return contest


SUBJECTS = {"5 subjects": 5, "50 subjects": 50}
describe_features = case("Descriptions and UMAP, rule", "", SUBJECTS)(
    last_jobs("describe_features")
)
report = case("Report, rule", "", SUBJECTS)(last_jobs("report"))


@case(
    "EEGMAT study, 19 permutations",
    "a plain script",
    {"real": None} if (DATA / "eegmat").is_dir() else {},
    cores=2,
)
def whole_study(_, folder, seed):
    """Ours also audits the folds and writes the report, which the script does not."""
    experiments = {"forest-loso": {"model": "forest", "protocol": "loso"}}
    statistics = {"permutations": 19, "describe": False}
    study(
        folder,
        {"eegmat": {"path": "eegmat"}},
        experiments,
        data=str(DATA.resolve()),
        statistics=statistics,
    )
    peer = command(folder, "python", RECIPE, "study", DATA.resolve() / "eegmat", 19)
    return Contest(command(folder, "snakemake", "-c2"), peer, rounds=1)
