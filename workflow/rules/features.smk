rule simulate_subject:
    """Write one simulated subject's recordings."""
    output:
        folder=directory(stages.simulate_subject.output),
    log:
        stages.simulate_subject.log,
    benchmark:
        stages.simulate_subject.benchmark
    params:
        job=stages.simulate_subject.arguments,
    script:
        "../scripts/simulate_subject.py"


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
    benchmark:
        stages.extract_features.benchmark
    params:
        job=stages.extract_features.arguments,
    script:
        "../scripts/extract_features.py"


rule join_cohort:
    """Find the shared channels, and stop at a duplicate."""
    input:
        stores=stages.join_cohort.input("stores"),
    output:
        cohort=stages.join_cohort.output,
    log:
        stages.join_cohort.log,
    benchmark:
        stages.join_cohort.benchmark
    localrule: True
    params:
        job=stages.join_cohort.arguments,
    script:
        "../scripts/join_cohort.py"


rule describe_features:
    """UMAP, HRV by class, and the other descriptions of the data."""
    input:
        cohorts=stages.describe_features.input("cohorts"),
    output:
        folder=directory(stages.describe_features.output),
    log:
        stages.describe_features.log,
    benchmark:
        stages.describe_features.benchmark
    params:
        job=stages.describe_features.arguments,
    script:
        "../scripts/describe_features.py"
