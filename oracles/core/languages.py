"""The suffixes of each language that more than one oracle reads.

`documents/normalize_code.py` keeps a table of its own, since stored hashes depend on it.
"""

PYTHON = (".py", ".pyi")
NOTEBOOK = (".ipynb",)
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
TYPESCRIPT = (".ts", ".mts", ".cts")
TSX = (".tsx",)
SCRIPTS = JAVASCRIPT + TYPESCRIPT + TSX
RUST = (".rs",)
GO = (".go",)
SHELL = (".sh", ".bash", ".dash", ".ksh", ".bats")
YAML = (".yml", ".yaml")
