"""The core: it finds components, fills a toolbox with them, and runs it."""
