"""The parts of reading a plain list of payments."""
