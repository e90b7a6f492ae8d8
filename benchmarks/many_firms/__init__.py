"""Speed on a database of 200 firms, with real servers: python -m benchmarks.many_firms

docs/benchmarks.md gives the method and the figures.
"""
