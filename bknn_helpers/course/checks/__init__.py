"""Exercise checks, one module per lesson. They contain no solutions.

Each check's parameter is named after the function that the student writes in the notebook.
"""
