rule audit_design:
    """Build and audit every fold before any is fitted."""
    input:
        cohorts=stages.audit_design.input("cohorts"),
    output:
        design=stages.audit_design.output,
    log:
        stages.audit_design.log,
    benchmark:
        stages.audit_design.benchmark
    localrule: True
    params:
        job=stages.audit_design.arguments,
    script:
        "../scripts/audit_design.py"


rule fit_fold:
    """Fit and test the folds of one held-out subject."""
    input:
        cohorts=stages.fit_fold.input("cohorts"),
        design=stages.fit_fold.input("design"),
    output:
        folder=directory(stages.fit_fold.output),
    log:
        stages.fit_fold.log,
    benchmark:
        stages.fit_fold.benchmark
    params:
        job=stages.fit_fold.arguments,
    script:
        "../scripts/fit_fold.py"


rule permute:
    """Rerun the whole protocol under a chunk of label permutations."""
    input:
        cohorts=stages.permute.input("cohorts"),
        design=stages.permute.input("design"),
    output:
        null=stages.permute.output,
    log:
        stages.permute.log,
    benchmark:
        stages.permute.benchmark
    params:
        job=stages.permute.arguments,
    script:
        "../scripts/permute.py"


