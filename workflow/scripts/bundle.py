from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.deploy.publishing import publish_bundles

    publish_bundles(
        **snakemake.params.job,
        folders=list(map(Path, snakemake.output.bundles)),
        stamp=Path(snakemake.output.stamp),
    )
