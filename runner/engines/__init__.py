"""Engines' environments, and the lifetime of their worker processes."""
