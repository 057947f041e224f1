"""Setting a table beside the exact values, and naming the bug that explains the difference."""
