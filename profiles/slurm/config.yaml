# snakemake --profile profiles/slurm

executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
retries: 2
# In sacct mode the plugin takes a cancelled job for one that is still running.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

default-resources:
  # Your site's names go here and in `&gpu` below. Without an account, Slurm uses your default.
  # slurm_account: my-project
  slurm_partition: cpu
  # Every attempt doubles the memory and triples the minutes, up to a day.
  mem_mb: 2 ** (attempt - 1) * (1500 + 15 * input.size_mb)
  runtime: min(3 ** (attempt - 1) * (15 + input.size_mb), 1440)

set-resources:
  train_fold: &gpu
    slurm_partition: gpu
    gres: gpu:a100:1
    # The input is an index with about 50 bytes for each window of 15 kB.
    mem_mb: 2 ** (attempt - 1) * (7000 + 1500 * input.size_mb)
    runtime: min(3 ** (attempt - 1) * (60 + 120 * input.size_mb), 1440)
  train_model: *gpu
  embed_subject: *gpu
  permute_network:
    <<: *gpu
    runtime: 1440
  extract_features:
    # Most formats are read in chunks, but CSV and XDF are read whole.
    mem_mb: 2 ** (attempt - 1) * (1500 + min(3 * input.size_mb, 4000))
    runtime: min(3 ** (attempt - 1) * (10 + input.size_mb / 200), 1440)
  train_bridge:
    mem_mb: 2 ** (attempt - 1) * 12000
    runtime: 3 ** (attempt - 1) * 30
  permute:
    runtime: min(3 ** (attempt - 1) * (45 + 8 * input.size_mb), 1440)
