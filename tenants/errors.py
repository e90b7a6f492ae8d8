class MunshiError(Exception):
    """A refusal that its reader can act on. Pages show the message; the command line prints it and exits 2."""
