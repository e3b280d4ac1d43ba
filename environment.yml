# pip has pynini for Linux on x86-64 only; conda-forge has it for macOS, Windows and Arm too.
name: graphot
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pynini>=2.1.7
  - numba>=0.68,<0.69
  - graphviz
  - pip
  - pip:
      - .
