# Snakemake loads this for every run, on a laptop or beside profiles/slurm.

# Paths carry digests of all that a result depends on. The other triggers would add only needless
# reruns: after a reinstall, or when `data` is spelt another way.
rerun-triggers: [mtime]
rerun-incomplete: true
keep-going: true
# Each study takes a lock of its own, which a killed run cannot leave behind.
nolock: true
scheduler: greedy
