"""The harness: config, then trials, a results table, a summary and figures."""
