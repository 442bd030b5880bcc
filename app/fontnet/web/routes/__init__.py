"""The endpoints, one module per subject. Each parses its parameters and calls `fontnet.api`."""
