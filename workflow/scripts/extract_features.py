from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.windows.extraction import extract_subject

    extract_subject(**snakemake.params.job, store=Path(snakemake.output.store))
