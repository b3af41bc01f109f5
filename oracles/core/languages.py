"""The suffixes of each language that more than one oracle reads.

`documents/normalize_code.py` keeps a table of its own, since stored hashes depend on it.
"""

PYTHON = (".py", ".pyi")
NOTEBOOK = (".ipynb",)
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
TYPESCRIPT = (".ts", ".mts", ".cts")
TSX = (".tsx",)
SCRIPTS = JAVASCRIPT + TYPESCRIPT + TSX
COMPONENTS = (".vue", ".svelte", ".astro")
"""Markup with scripts inside."""
RUST = (".rs",)
GO = (".go",)
SHELL = (".sh", ".bash", ".dash", ".ksh", ".bats")
YAML = (".yml", ".yaml")
MARKDOWN = (".md", ".markdown")

_OTHER_SOURCES = """
    .c .h .cc .cpp .cxx .hpp .hh .m .mm .cs .java .kt .kts .scala .groovy .gradle .swift .dart .zig
    .rb .erb .php .pl .pm .lua .r .jl .ex .exs .erl .hs .ml .clj .zsh .fish .ps1 .bat .pyx
    .vue .svelte .astro .html .htm .css .scss .sass .less .sql .graphql .proto .tf .hcl .nix
    .json .jsonc .toml .ini .cfg .conf .properties .env .xml .md .mdx .rst .mk .cmake
"""
_SOURCE_SUFFIXES = (
    *(PYTHON + NOTEBOOK + SCRIPTS + RUST + GO + SHELL + YAML),
    *_OTHER_SOURCES.split(),
)
_SOURCE_NAMES = ("dockerfile", "containerfile", "makefile", "gemfile", "jenkinsfile", ".env")


def is_source(path: str) -> bool:
    """Return whether the name is that of code, a config or a document, which must be text."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(_SOURCE_SUFFIXES) or name in _SOURCE_NAMES or name.startswith(".env.")
