"""Hard-wired programs to measure against.

None of them uses the package.
"""
