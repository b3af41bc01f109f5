"""Makes oracles out of rows: tables of data that say how to run a tool and read its output.

To add a linter or a formatter, add a file to `data`. `row.Row` describes the keys.
"""
