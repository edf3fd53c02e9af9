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
    benchmark:
        stages.train_fold.benchmark
    params:
        job=stages.train_fold.arguments,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/fit_fold.py"


rule permute_network:
    """Retrain every fold under one label permutation."""
    input:
        cohorts=stages.permute_network.input("cohorts"),
        pretrained=stages.permute_network.input("pretrained"),
    output:
        null=stages.permute_network.output,
    log:
        stages.permute_network.log,
    benchmark:
        stages.permute_network.benchmark
    params:
        job=stages.permute_network.arguments,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/permute.py"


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
    benchmark:
        stages.train_model.benchmark
    params:
        job=stages.train_model.arguments,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/fit_model.py"
