"""From a name or an object to a fresh, seeded surrogate, method or function in any process."""
