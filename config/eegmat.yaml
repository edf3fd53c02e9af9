# Rest against mental arithmetic, on PhysioNet's EEGMAT.
study: eegmat

datasets:
  eegmat:
    path: eegmat

experiments:
  forest-loso:
    model: forest
    protocol: loso
    shap_windows: 20
  # The papers' kind of split, to show how far it inflates a score.
  forest-as-published:
    model: forest
    protocol: {kind: as-published, train_share: 0.3}
  recommended-loso:
    model: recommended
    protocol: loso
    bundle: true
  recommended-unsmoothed:
    model: {kind: recommended, history_seconds: 0}
    protocol: loso
  # Centred on 30 s of the person's scored rest, so this one is same-recording.
  recommended-rest:
    model: recommended
    protocol: {kind: loso, rest: first-class}
    permutations: 99
