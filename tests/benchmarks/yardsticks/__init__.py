"""Hard-wired programs to measure against, and the judge of a recovered law.

None of them uses the package.
"""
