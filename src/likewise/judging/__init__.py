"""Two or more results side by side: comparisons, rankings and the gate."""
