"""How to read the score of a play's fit with a customer's story."""

FITS_FROM = 0.05  # Below this, a story is no more like a play than routine episodes are.
CLOSE_WITHIN = 0.03  # A smaller lead is often wrong.
