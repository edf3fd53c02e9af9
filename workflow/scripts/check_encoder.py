from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.pretraining import check_encoder

    check_encoder(**snakemake.params.job, output=Path(snakemake.output.checked))
