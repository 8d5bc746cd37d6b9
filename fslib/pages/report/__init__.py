"""One self-contained page of advice on a table, with its JSON and its script."""
