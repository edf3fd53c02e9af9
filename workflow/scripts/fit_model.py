from pathlib import Path

from neurocardiac.plan.job_log import allocation_of, logged

with logged(snakemake.log[0]):
    from neurocardiac.deploy.training import fit_model

    fit_model(
        **snakemake.params.job,
        output=Path(snakemake.output.folder),
        allocation=allocation_of(snakemake),
    )
