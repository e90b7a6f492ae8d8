"""`munshi check`: trying each configured part for real, and saying what to change."""
