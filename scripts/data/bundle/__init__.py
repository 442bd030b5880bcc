"""The stages of `scripts.data.build_bundle`."""
