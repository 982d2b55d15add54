"""Token rules, list prices and the cost methods, written once on NumPy columns."""
