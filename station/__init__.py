"""Seedlab, an inspection station for seed laboratories."""

__version__ = "0.1.0"
