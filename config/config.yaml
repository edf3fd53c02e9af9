# The demo: a small simulated cohort, through both papers' methods.
study: demo

datasets:
  simulated:
    subjects: 6
    sessions: 2
    seconds: 60
    hrv: {context_seconds: 20}

experiments:
  forest-loso:
    tasks: [matb]
    model: forest
    protocol: loso
    shap_windows: 20
  zero-shot:
    model: logistic
    protocol: {kind: cross-task, source: nback, target: matb}
    ablation: true
  calibrated:
    model: logistic
    protocol:
      kind: cross-task
      source: nback
      target: matb
      calibration: {source: other-recordings, alpha: 0.3, curve: [0.1, 0.2]}
  forest-as-published:
    tasks: [matb]
    model: forest
    protocol: {kind: as-published, repeats: 5}

statistics:
  permutations: 19
