# CogAdapt's table 2: twelve leads rebuilt from three.
study: ptb-xl

datasets:
  ptb-xl:
    path: ptb-xl
    reconstruct_from: [I, II, V1]
