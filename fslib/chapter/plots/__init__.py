"""The figures of the chapters. Those that other code draws too are in ``analysis.figures``."""
