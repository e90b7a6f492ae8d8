"""Starting Munshi: the parts that a server runs, and the embedded stack that supervises them all."""
