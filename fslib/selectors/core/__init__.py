"""The compiled loops and the linear algebra under the selectors."""
