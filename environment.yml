name: retrylab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - altair>=6.0
  - anywidget>=0.11
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - lazy-loader>=0.4
  - nbclient>=0.10
  - nbformat>=5.10
  - nbval>=0.11
  - numba>=0.61
  - numpy>=2.0
  - pandas>=3.0
  - pillow>=11
  - platformdirs>=4
  - pytest>=8
  - traitlets>=5.14
  - vl-convert-python>=1.9
  - pip
  - pip:
      - -e .
