from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.report.gather import gather

    gather(
        **snakemake.params.job,
        folder=Path(snakemake.output.scores).parent,
        stamp=Path(snakemake.output.stamp),
    )
