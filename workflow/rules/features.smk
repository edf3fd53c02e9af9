rule simulate_subject:
    """Write one simulated subject's recordings."""
    output:
        folder=directory(stages.simulate_subject.output),
    log:
        stages.simulate_subject.log,
    params:
        job=stages.simulate_subject.parcel,
    script:
        "../scripts/run_job.py"


rule extract_features:
    """One subject's windows and one feature group."""
    input:
        # The digest holds each raw file's size and time, which tells more than "newer" can.
        raw=ancient(stages.extract_features.input("raw")),
        simulated=stages.extract_features.input("simulated"),
    output:
        store=directory(stages.extract_features.output),
    log:
        stages.extract_features.log,
    params:
        job=stages.extract_features.parcel,
    script:
        "../scripts/run_job.py"


rule join_cohort:
    """Find the shared channels, and stop at a duplicate."""
    input:
        stores=stages.join_cohort.input("stores"),
    output:
        cohort=stages.join_cohort.output,
    log:
        stages.join_cohort.log,
    localrule: True
    params:
        job=stages.join_cohort.parcel,
    script:
        "../scripts/run_job.py"


rule describe_features:
    """UMAP, HRV by class, and the other descriptions of the data."""
    input:
        cohorts=stages.describe_features.input("cohorts"),
    output:
        folder=directory(stages.describe_features.output),
    log:
        stages.describe_features.log,
    params:
        job=stages.describe_features.parcel,
    script:
        "../scripts/run_job.py"
