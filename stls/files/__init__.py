"""Users' point files in; pairs, maps and pictures out."""
