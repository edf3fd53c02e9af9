"""The study as jobs: what each reads and writes, worked out from the config and the listing."""
