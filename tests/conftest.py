import os

from hypothesis import settings

# Tests run in parallel processes, so BLAS threads would only compete with each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
