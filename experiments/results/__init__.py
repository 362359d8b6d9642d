"""The results table, its summaries and its checks."""
