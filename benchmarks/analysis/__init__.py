"""Statistics: pure, seeded functions of a run's stored rows."""

from benchmarks.analysis.results import Results

__all__ = ["Results"]
