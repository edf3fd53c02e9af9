# The Neuro-Cardiac Engine's questions, on a third party's EEG band powers of COG-BCI.
study: cog-bci-features

datasets:
  cog-bci-features:
    reader: table
    path: cog-bci-features/v2_all_epochs.csv
    columns: {label: workload, session: session, task: task, recording: filename, index: epoch}
    features: ["frontal_*", "parietal_*", "global_*", "roi_*", theta_beta_ratio]
    where: {task: [N-Back, MATB]}
    classes: [Low, Medium, High]
    window_seconds: 30
    citation: >-
      Features by Nurkhan and Gutoreva (MIT licence), from Hinss et al. (2023), COG-BCI
      database (CC BY 4.0).

experiments:
  zero-shot:
    model: forest
    protocol: &transfer {kind: cross-task, source: N-Back, target: MATB}
  as-published:
    model: forest
    protocol:
      <<: *transfer
      calibration: {source: as-published, alpha: 0.3, curve: [0.05, 0.15]}
  cross-session:
    tasks: [MATB]
    model: forest
    protocol: cross-session
  loso:
    tasks: [MATB]
    model: forest
    protocol: loso
    shap_windows: 10
  logistic-loso:
    tasks: [MATB]
    model: logistic
    protocol: loso
    permutations: 99
  recommended-loso:
    tasks: [MATB]
    model: recommended
    protocol: loso
  # Each session is centred on its own unlabelled windows.
  logistic-centred:
    tasks: [MATB]
    model: logistic
    protocol: &centred {kind: loso, alignment: session}
    permutations: 99
  recommended-centred:
    tasks: [MATB]
    model: recommended
    protocol: *centred
