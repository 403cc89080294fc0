# Conda supplies Python. The libraries come through pip, in their tested versions, since
# conda-forge's builds lag behind a new Python.
name: inverse-waves
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[notebook,test]
