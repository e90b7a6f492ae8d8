"""Bank statements: `reading` and `matching` are pure, and the rest stores lines and enters those that are confirmed."""
