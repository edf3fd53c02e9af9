# These outputs have fixed names. A stamp, named by digest, says which settings they came from.

from neurocardiac.plan.stage import Parcel


rule gather:
    """Score every experiment, and compare them."""
    input:
        **plan.gather.inputs,
    output:
        scores=report(plan.root / "scores.csv", category="Tables"),
        subjects=report(plan.root / "subject-scores.csv", category="Tables"),
        comparisons=report(plan.root / "comparisons.csv", category="Tables"),
        predictions=plan.prediction_files,
        stamp=directory(plan.gather.output),
    log:
        plan.gather.log,
    localrule: True
    params:
        job=Parcel(plan.gather),
    script:
        "../scripts/run_job.py"


rule report:
    """The page, with its figures and tables as files."""
    input:
        **plan.report.inputs,
        gathered=rules.gather.output.stamp,
    output:
        page=report(plan.root / "report.html", category="Report"),
        figures=report(
            directory(plan.root / "figures"), patterns=["{name}.svg"], category="Figures"
        ),
        tables=directory(plan.root / "tables"),
        provenance=plan.root / "provenance.json",
        stamp=directory(plan.report.output),
    log:
        plan.report.log,
    localrule: True
    params:
        job=Parcel(plan.report),
    script:
        "../scripts/run_job.py"


if plan.bundle:

    rule bundle:
        """Each deployable model, with a card that holds its scores."""
        input:
            **plan.bundle.inputs,
            gathered=rules.gather.output.stamp,
        output:
            bundles=[directory(folder) for folder in plan.bundle_folders],
            stamp=directory(plan.bundle.output),
        log:
            plan.bundle.log,
        localrule: True
        params:
            job=Parcel(plan.bundle),
        script:
            "../scripts/run_job.py"
