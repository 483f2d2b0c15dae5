"""The command line, one command a file.

A command imports the rest of the package only when it runs, so that `--help` is instant.
"""
