"""Retries as Google Cloud's libraries and services really make them.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing the package
does not import NumPy, Numba, pandas or Jupyter.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
