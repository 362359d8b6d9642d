"""The harness: config, then trials, a results table, figures and the paper's claims."""
