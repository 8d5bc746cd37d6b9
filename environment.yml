# conda env create -f environment.yml, from the top of the checkout
name: fslib
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - beautifulsoup4
  - click
  - cloudpickle
  - filelock
  - ipykernel
  - joblib>=1.5
  - jupyter-book>=1.0.4,<2
  - jupytext
  - matplotlib-base
  - numba>=0.61
  - numpy>=2
  - openpyxl
  - pandas>=2.2
  - papermill>=2.6
  - pingouin
  - pip
  - pyarrow
  - pydantic>=2.7
  - scikit-learn>=1.7
  - seaborn
  - tqdm
  - pip:
      - --editable .
