"""Studies: which surrogate predicts best, and how often a cross-validation method finds it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
