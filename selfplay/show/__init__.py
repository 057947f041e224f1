"""Every result as text, JSON and pictures. The command line and notebooks both use it."""
