"""Files in general: archives, results and saved options. Reading a file never runs code."""
