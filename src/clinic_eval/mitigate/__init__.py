"""Remedies for a model's failures: prompts to try, and training data."""
