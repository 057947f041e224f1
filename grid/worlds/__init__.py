"""Grid worlds: their terrain, their map files, and solving and walking them."""
