"""Reading, sampling and checking suites of items."""
