"""The one mechanism behind every desk. `desks` says what a desk supplies, and the rest is what it gets."""
