"""The namespaces of `cgp_plugins.compiled`, which group the helpers that few plugins need."""
