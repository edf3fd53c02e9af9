from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.windows.cohort import join_cohort

    join_cohort(
        **snakemake.params.job,
        stores=list(map(Path, snakemake.input.stores)),
        index=Path(snakemake.output.cohort),
    )
