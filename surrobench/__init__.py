"""From a table of runs to a surrogate that can be trusted, and to the next runs to make."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
