"""Numerical methods that several parts of the library share. None of them decides anything."""
