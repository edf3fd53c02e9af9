from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.report.page import write_report

    write_report(
        **snakemake.params.job,
        folder=Path(snakemake.output.page).parent,
        stamp=Path(snakemake.output.stamp),
    )
