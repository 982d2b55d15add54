"""From a dataset and a link to curves and statistics."""
