"""Files: agents, CSV tables and reports. Reading a file never runs code."""
