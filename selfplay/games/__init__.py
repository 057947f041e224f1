"""The built-in games that are ordinary game files. Copy one to begin a game of your own."""
