"""The functions that do a whole job: they train or compare, judge, and save the files."""
