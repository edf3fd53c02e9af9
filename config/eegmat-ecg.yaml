# CogAdapt from EEGMAT's one ECG channel, whose placement is unknown.
study: eegmat-ecg

datasets:
  eegmat:
    path: eegmat
    waveform: {leads: [II]}
  ptb-xl:
    path: ptb-xl

experiments:
  probe: {model: probe, protocol: loso}
  cogadapt-a: {model: {kind: cogadapt, scenario: A}, protocol: loso}
  cogadapt-b: {model: {kind: cogadapt, scenario: B}, protocol: loso}
  cogadapt-c: {model: {kind: cogadapt, scenario: C}, protocol: loso}
  # Both papers joined: the frozen embeddings beside band power and HRV.
  joined:
    model: {kind: recommended, features: [bandpower, hrv, embedding]}
    protocol: loso
