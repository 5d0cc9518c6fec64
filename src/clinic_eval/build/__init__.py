"""From source documents to checked items, by two-step prompting."""
