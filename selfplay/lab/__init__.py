"""Experiments over many seeds: which method learns faster, and is the difference real?"""
