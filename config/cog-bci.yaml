# The Neuro-Cardiac Engine's study: from N-back to MATB on COG-BCI (Zenodo record 7413650).
study: cog-bci

datasets:
  cog-bci:
    path: cog-bci
    # Their recordings repeat those of sub-17 and sub-25.
    exclude: ["sub-27", "sub-28"]

experiments:
  # The paper's two headline figures. Its baseline is zero-shot-eeg.
  zero-shot:
    model: forest
    protocol: &transfer {kind: cross-task, source: nback, target: matb}
    ablation: true
  as-published:
    model: forest
    protocol:
      <<: *transfer
      calibration: {source: as-published, alpha: 0.3, curve: &curve [0.05, 0.1, 0.2]}
    ablation: true
  # The same calibration, from sessions that are not tested.
  calibrated:
    model: forest
    protocol:
      <<: *transfer
      calibration: {source: other-recordings, alpha: 0.3, curve: *curve}
    ablation: true
    shap_windows: 30
  cross-session:
    tasks: [matb]
    model: forest
    protocol: cross-session
  # One forest for all, as in the paper's figures 9-11.
  loso:
    tasks: [matb]
    model: forest
    protocol: loso
  loso-calibrated:
    tasks: [matb]
    model: forest
    protocol: {kind: loso, calibration: {source: other-recordings, repeats: 1}}
