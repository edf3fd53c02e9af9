# The demo: small simulated cohorts, through both papers' methods.
study: demo
encoder: untrained-small

datasets:
  lab:
    reader: simulated
    subjects: 5
    hrv: {context_seconds: 20}
  wearable:
    reader: simulated-clare
    subjects: 3
    sessions: 1
    seconds: 200
    effect: 3
    hrv: null
  twelve-lead:
    reader: simulated-ptb-xl
    records: 20
    epochs: 3

experiments:
  forest-loso:
    dataset: lab
    tasks: [matb]
    model: forest
    protocol: loso
    shap_windows: 20
  forest-as-published:
    dataset: lab
    tasks: [matb]
    model: forest
    protocol: {kind: as-published, repeats: 5}
  zero-shot:
    dataset: lab
    model: recommended
    protocol: &transfer {kind: cross-task, source: nback, target: matb}
    ablation: true
  calibrated:
    dataset: lab
    model: recommended
    protocol:
      <<: *transfer
      calibration: {alpha: 0.3, curve: [0.1, 0.2]}
  cogadapt:
    dataset: wearable
    model: {kind: cogadapt, scenario: B, progressive: true, epochs: 5, batch_size: 8, head_rate: 0.003}
    protocol: loso
    allow_cpu: true

statistics:
  permutations: 19
