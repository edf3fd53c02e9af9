rule audit_design:
    """Build and audit every fold before any is fitted."""
    input:
        cohorts=stages.audit_design.input("cohorts"),
    output:
        design=stages.audit_design.output,
    log:
        stages.audit_design.log,
    localrule: True
    params:
        job=stages.audit_design.parcel,
    script:
        "../scripts/run_job.py"


rule fit_fold:
    """Fit and test the folds of one job: usually, of one held-out subject."""
    input:
        cohorts=stages.fit_fold.input("cohorts"),
        design=stages.fit_fold.input("design"),
        pretrained=stages.fit_fold.input("pretrained"),
    output:
        folder=directory(stages.fit_fold.output),
    log:
        stages.fit_fold.log,
    params:
        job=stages.fit_fold.parcel,
    script:
        "../scripts/run_job.py"


rule permute:
    """Rerun the whole protocol under a chunk of label permutations."""
    input:
        cohorts=stages.permute.input("cohorts"),
        pretrained=stages.permute.input("pretrained"),
    output:
        null=stages.permute.output,
    log:
        stages.permute.log,
    params:
        job=stages.permute.parcel,
    script:
        "../scripts/run_job.py"


rule fit_model:
    """Fit on all subjects, for deployment."""
    input:
        cohorts=stages.fit_model.input("cohorts"),
        design=stages.fit_model.input("design"),
        pretrained=stages.fit_model.input("pretrained"),
    output:
        folder=directory(stages.fit_model.output),
    log:
        stages.fit_model.log,
    params:
        job=stages.fit_model.parcel,
    script:
        "../scripts/run_job.py"
