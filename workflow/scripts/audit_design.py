from pathlib import Path

from neurocardiac.plan.job_log import logged

with logged(snakemake.log[0]):
    from neurocardiac.evaluation.design import audit_design

    audit_design(**snakemake.params.job, output=Path(snakemake.output.design))
