"""Checks grammars/vendors/ against the libraries themselves. See docs/vendors.md."""
