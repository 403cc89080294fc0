# This environment runs only the Jupyter server: repo2docker has no base for a later Python.
# postBuild creates the course's environment, in which every notebook runs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
