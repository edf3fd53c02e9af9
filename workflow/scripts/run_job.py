from neurocardiac.plan.execution import run_job

run_job(snakemake.rule, threads=snakemake.threads, **snakemake.params)
