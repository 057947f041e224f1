"""Pattern tables (n-tuple networks): values for boards that are too large to list."""
