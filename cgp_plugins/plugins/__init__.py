"""The built-in plugins. Each package imports only itself and the public modules."""
