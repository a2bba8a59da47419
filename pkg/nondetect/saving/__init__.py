"""Saved results. docs/methods/formats.md describes the format."""
