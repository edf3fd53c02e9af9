# CogAdapt's table 1 on CL-Drive, under honest protocols and under the paper's own.
study: cl-drive

datasets:
  cl-drive:
    path: cl-drive
    # These two have the same label file, and whose it is cannot be told.
    exclude: ["1323", "1716"]
    waveform: {leads: [I, II, V1], chest_reference: as-published}
    # No experiment reads HRV, so no window need wait for its warm-up.
    hrv: null
  ptb-xl:
    path: ptb-xl

experiments:
  probe-loso: {model: probe, protocol: loso}

  cnn-loso: {model: light-cnn, protocol: loso}
  transformer-loso: {model: transformer, protocol: loso}
  a-loso: {model: &a {kind: cogadapt, scenario: A}, protocol: loso}
  b-loso: {model: &b {kind: cogadapt, scenario: B}, protocol: loso}
  c-loso: {model: &c {kind: cogadapt, scenario: C}, protocol: loso}

  cnn-k-fold: {model: light-cnn, protocol: k-fold}
  transformer-k-fold: {model: transformer, protocol: k-fold}
  a-k-fold: {model: *a, protocol: k-fold}
  b-k-fold: {model: *b, protocol: k-fold}
  c-k-fold: {model: *c, protocol: k-fold}

  cnn-loso-as-published: {model: light-cnn, protocol: {kind: loso, as_published: true}}
  transformer-loso-as-published: {model: transformer, protocol: {kind: loso, as_published: true}}
  a-loso-as-published: {model: *a, protocol: {kind: loso, as_published: true}}
  b-loso-as-published: {model: *b, protocol: {kind: loso, as_published: true}}
  c-loso-as-published: {model: *c, protocol: {kind: loso, as_published: true}}

  cnn-k-fold-as-published: {model: light-cnn, protocol: {kind: k-fold, as_published: true}}
  transformer-k-fold-as-published: {model: transformer, protocol: {kind: k-fold, as_published: true}}
  a-k-fold-as-published: {model: *a, protocol: {kind: k-fold, as_published: true}}
  b-k-fold-as-published: {model: *b, protocol: {kind: k-fold, as_published: true}}
  c-k-fold-as-published: {model: *c, protocol: {kind: k-fold, as_published: true}}

statistics:
  compare:
    - [c-loso, cnn-loso]
    - [c-loso, transformer-loso]
    - [c-loso, probe-loso]
    - [b-loso, a-loso]
    - [c-loso, b-loso]
    - [c-loso-as-published, c-loso]
