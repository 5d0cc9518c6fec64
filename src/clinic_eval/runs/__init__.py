"""The store, and the asking and grading that fill it."""
