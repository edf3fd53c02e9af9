# The same jobs as in experiments.smk, as rules of their own so that a profile can give them a GPU.


rule train_fold:
    """Train and test one fold of one scenario."""
    input:
        cohorts=stages.train_fold.input("cohorts"),
        design=stages.train_fold.input("design"),
        pretrained=stages.train_fold.input("pretrained"),
        earlier=stages.train_fold.input("earlier"),
    output:
        folder=directory(stages.train_fold.output),
    log:
        stages.train_fold.log,
    params:
        job=stages.train_fold.parcel,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/run_job.py"


rule permute_network:
    """Retrain every fold under one label permutation."""
    input:
        cohorts=stages.permute_network.input("cohorts"),
        pretrained=stages.permute_network.input("pretrained"),
    output:
        null=stages.permute_network.output,
    log:
        stages.permute_network.log,
    params:
        job=stages.permute_network.parcel,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/run_job.py"


rule train_model:
    """Train on all subjects, for deployment."""
    input:
        cohorts=stages.train_model.input("cohorts"),
        design=stages.train_model.input("design"),
        pretrained=stages.train_model.input("pretrained"),
    output:
        folder=directory(stages.train_model.output),
    log:
        stages.train_model.log,
    params:
        job=stages.train_model.parcel,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/run_job.py"
