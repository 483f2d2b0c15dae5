"""From a result, a model or a formula to the first individuals of a run."""
