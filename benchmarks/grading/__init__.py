"""The parts of benchmarks/graders.py."""
