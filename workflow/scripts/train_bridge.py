from pathlib import Path

from neurocardiac.plan.job_log import allocation_of, logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.pretraining import train_bridge

    train_bridge(
        **snakemake.params.job,
        output=Path(snakemake.output.folder),
        allocation=allocation_of(snakemake),
    )
