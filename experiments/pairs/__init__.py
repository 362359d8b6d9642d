"""`stls match`: pair the rows of two files."""
