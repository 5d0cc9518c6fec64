"""From verdicts to scores, intervals, gaps and decisions. Nothing here calls a model or writes a file."""
