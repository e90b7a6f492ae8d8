"""Brings the ledger into line with what `ledger.importing` read from a file."""
