"""From a bug fix to a proven rule: the work behind `oracles rule`. No hook imports it."""
