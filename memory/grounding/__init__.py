"""Whether a model's text says only what its sources do. Pure functions, shared by profiles and drafts."""
