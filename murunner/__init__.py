"""Mutation testing whose verdicts equal those of a clean build."""

__version__ = "0.4.0"
