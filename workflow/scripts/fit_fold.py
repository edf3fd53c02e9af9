from pathlib import Path

from neurocardiac.plan.job_log import allocation_of, logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.predictions import fit_fold

    fit_fold(
        **snakemake.params.job,
        output=Path(snakemake.output.folder),
        allocation=allocation_of(snakemake),
    )
