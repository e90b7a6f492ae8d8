"""From what is known about a customer to what to do about their debt. Pure functions: no database, and no clock."""
