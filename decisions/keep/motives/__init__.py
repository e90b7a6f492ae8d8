"""Why a customer came, and why they left. Pure functions: no database, no clock and no model."""
