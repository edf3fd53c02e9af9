from pathlib import Path

from neurocardiac.plan.job_log import allocation_of, logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.null import run_permutations

    run_permutations(
        **snakemake.params.job,
        output=Path(snakemake.output.null),
        allocation=allocation_of(snakemake),
    )
