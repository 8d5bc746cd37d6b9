"""What chapters use to open runs, and to put prose, tables and figures on the page."""
