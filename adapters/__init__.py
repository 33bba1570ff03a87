"""Engines behind one contract. Nothing here imports `runner`: it loads beside the engine."""
