"""What studies and `select` both stand on: errors, files, workers, recipes, tables and pages."""
