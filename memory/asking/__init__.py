"""Ask: a person's question about one party or the whole firm, answered from the ledger or else from memory."""
