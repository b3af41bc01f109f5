"""The data model: changes, findings, outcomes, and which findings are new. No I/O."""
