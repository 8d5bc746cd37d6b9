"""Select columns on some rows, fit a model on them, and score it on others: for studies and advice alike."""
