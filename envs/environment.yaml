# conda env create --file envs/environment.yaml
# Conda supplies Python and Graphviz; the pins of the pip environment supply the rest.
name: neurocardiac
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - graphviz
  - pip:
      - --constraint constraints.txt
      - --editable ..
