"""Brings the ledger into line with a batch of records that another system sends, each under an id of its own."""
