"""Each source turns what it is given into reports for the intake."""
