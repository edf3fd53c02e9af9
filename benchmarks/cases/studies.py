"""Starting, planning and running whole studies."""

import os
from functools import partial
from pathlib import Path

from cases.features import RECIPE
from harness import Contest, case, command
from study_folders import FOREST, snakemake, write_study

DATA = Path(os.environ.get("NEUROCARDIAC_TEST_DATA", Path(__file__).parents[3] / "shared/data"))
SUBJECTS, COHORTS = {"5 subjects": 5, "50 subjects": 50}, {"30 subjects": 30, "300 subjects": 300}

BARE_WORKFLOW = """
SUBJECTS = range({subjects})
rule all:
    input: expand("folds/{{e}}/{{s}}", e=range(10), s=SUBJECTS)
rule simulate:
    output: touch("raw/{{s}}")
rule features:
    input: "raw/{{s}}"
    output: touch("features/{{group}}/{{s}}")
rule cohort:
    input: expand("features/{{{{group}}}}/{{s}}", s=SUBJECTS)
    output: touch("cohorts/{{group}}")
rule fold:
    input: "cohorts/bandpower", "cohorts/hrv"
    output: touch("folds/{{e}}/{{s}}")
"""


@case("Start-up", "command", "`snakemake --version`", {"`--help`": None})
def start_up(_, folder, seed):
    return Contest(
        command(folder, "neurocardiac", "--help"), command(folder, "snakemake", "--version")
    )


def ten_experiments(subjects, folder):
    models = ({"kind": "forest", "trees": 10 + number} for number in range(10))
    experiments = {f"e{own['trees']}": {"model": own, "protocol": "loso"} for own in models}
    write_study(folder, {"simulated": {"subjects": subjects}}, experiments)


@case("Dry run of 10 experiments", "rule", "a bare Snakefile with the same fan-out", COHORTS)
def dry_run(subjects, folder, seed):
    ten_experiments(subjects, folder)
    (bare := folder / "bare").mkdir()
    (bare / "Snakefile").write_text(BARE_WORKFLOW.format(subjects=subjects))
    return Contest(command(folder, "snakemake", "-n"), command(bare, "snakemake", "-n"), rounds=2)


@case("Status of 10 experiments", "command", "the dry run", COHORTS)
def status(subjects, folder, seed):
    ten_experiments(subjects, folder)
    return Contest(
        command(folder, "neurocardiac", "status"), command(folder, "snakemake", "-n"), rounds=1
    )


@case("Check of EDF files", "command", "MNE opening them, as a script", COHORTS)
def check(subjects, folder, seed):
    from support.studies import write_eegmat

    write_eegmat(folder / "data", range(seed, seed + subjects), seconds=15)
    write_study(folder, {"eegmat": {"path": "."}}, FOREST)
    script = "import glob, mne; [mne.io.read_raw(file) for file in glob.glob('data/*.edf')]"
    peer = command(folder, "python", "-c", script)
    return Contest(command(folder, "neurocardiac", "check"), peer, rounds=1)


def prepared(subjects, folder, seed, until):
    """A simulated study of about 140 windows a subject, run up to a rule."""
    from support.studies import run_in_process

    cohort = {"subjects": subjects, "sessions": 1, "channels": 8, "sfreq": 125}
    cohort["hrv"] = {"context_seconds": 10}
    experiments = {"e": {"model": "recommended", "protocol": "loso", "shap_windows": 10}}
    plan = write_study(
        folder, {"simulated": cohort}, experiments, seed=seed, statistics={"permutations": 99}
    )
    for rule in until:
        run_in_process(plan, rule)
    return plan.stages


def last_rule(rule, until, subjects, folder, seed):
    """The baseline is what Snakemake takes to find that nothing is left to do."""
    run = snakemake(folder, getattr(prepared(subjects, folder, seed, until), rule).jobs)
    return Contest(run, run, rounds=1)


for work, rule, until in (
    ("All folds of the recommended model", "fit_fold", ["audit_design"]),
    ("Gathering", "gather", ["fit_fold", "permute"]),
    ("Report", "report", ["gather", "describe_features"]),
):
    case(work, "rule", "Snakemake with nothing to do", SUBJECTS)(partial(last_rule, rule, until))


@case("UMAP and other descriptions", "rule", "umap-learn alone, as a script", SUBJECTS)
def descriptions(subjects, folder, seed):
    stages = prepared(subjects, folder, seed, ["join_cohort"])
    peer = command(folder, "python", RECIPE, "umap", stages.join_cohort.jobs[0].output)
    peer()  # UMAP compiles on its first use after installation.
    return Contest(snakemake(folder, stages.describe_features.jobs), peer, rounds=1)


@case(
    "EEGMAT study, 19 permutations, two cores",
    "rule",
    "a plain script",
    {"the real recordings": None} if (DATA / "eegmat").is_dir() else {},
    cores=2,
)
def whole_study(_, folder, seed):
    """Ours also audits the folds and writes the report, which the script does not."""
    from support.studies import scores_of

    recordings, statistics = DATA.resolve() / "eegmat", {"permutations": 19, "describe": False}
    datasets = {"eegmat": {"path": str(recordings)}}
    plan = write_study(folder, datasets, FOREST, seed=seed, statistics=statistics)

    def remark():
        theirs = float((folder / "score.txt").read_text().split()[0])
        return f", score {scores_of(plan)['value'].item():.2f} against {theirs:.2f}"

    peer = command(folder, "python", RECIPE, "study", recordings, 19)
    return Contest(command(folder, "snakemake", "-c2"), peer, rounds=1, remark=remark)
