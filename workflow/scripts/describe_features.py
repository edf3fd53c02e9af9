from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.description import describe

    describe(**snakemake.params.job, output=Path(snakemake.output.folder))
