from snakemake.utils import min_version

min_version("9.27")

from neurocardiac.plan.controller import Controller, plan_or_exit

# Snakemake would merge a --configfile into the demo, and run both studies as one.
if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


plan = plan_or_exit(config, workflow.configfiles)
stages = plan.stages
controller = Controller(plan)


wildcard_constraints:
    dataset="[^/]+",
    subject="[^/]+",
    group="[^/]+",
    experiment="[^/]+",
    fold="[^/]+",
    leads="[^/]+",
    digest="[0-9a-f]{10}",


include: "workflow/rules/features.smk"
include: "workflow/rules/pretraining.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/networks.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        folds=stages.fit_fold.outputs + stages.train_fold.outputs,
        tables=rules.gather.output,
        report=rules.report.output,
        bundles=stages.bundle.outputs + plan.bundle_folders,


onstart:
    controller.start(logger, local=workflow.local_exec)


onsuccess:
    controller.succeed()


onerror:
    controller.fail()
