"""The next runs to make. A `request` is checked, `proposal` fits the models and asks a strategy."""

from surrobench.suggestion.proposal import propose, suggest
from surrobench.suggestion.request import Request

__all__ = ["Request", "propose", "suggest"]
