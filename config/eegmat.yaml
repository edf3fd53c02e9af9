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
