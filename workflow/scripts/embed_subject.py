from pathlib import Path

from neurocardiac.plan.job_log import allocation_of, logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.pretraining import embed_subject

    embed_subject(
        **snakemake.params.job,
        store=Path(snakemake.output.store),
        allocation=allocation_of(snakemake),
    )
