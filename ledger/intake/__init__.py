"""The only writer of invoices, credits and allocations. It keeps what each source said, and derives them from that."""
