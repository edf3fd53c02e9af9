from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.datasets.simulation.subject import simulate_records

    simulate_records(**snakemake.params.job, folder=Path(snakemake.output.folder))
