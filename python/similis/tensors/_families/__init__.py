"""A file for each family of measures, as in the core."""
