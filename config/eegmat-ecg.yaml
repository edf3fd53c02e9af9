# CogAdapt from EEGMAT's one ECG channel, whose placement is unknown. It is sized so that a laptop
# can run it with `--config encoder=untrained-small`: four folds, no overlap, and ten epochs.
study: eegmat-ecg

datasets:
  eegmat:
    path: eegmat
    windows: {step: 5}
    waveform: {leads: [II]}
  ptb-xl:
    path: ptb-xl

experiments:
  # Each subject's two recordings stay in one fold, so every score is new-subject.
  probe:
    model: probe
    protocol: &folds {kind: k-fold, folds: 4}
  cogadapt-a:
    model: &short {kind: cogadapt, scenario: A, epochs: 10, batch_size: 32}
    protocol: *folds
  cogadapt-b:
    model: {<<: *short, scenario: B}
    protocol: *folds
  cogadapt-c:
    model: {<<: *short, scenario: C}
    protocol: *folds
  # Both papers joined: the frozen embeddings beside band power and HRV.
  joined:
    model: {kind: recommended, features: [bandpower, hrv, embedding]}
    protocol: *folds
