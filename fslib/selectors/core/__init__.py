"""The compiled loops under the selectors."""
