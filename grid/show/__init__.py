"""Results as text, pictures and JSON."""
