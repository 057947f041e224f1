"""Tables of values: how boards become keys, and how tables are read from files."""
