"""Columns of plain text."""

from collections.abc import Collection, Sequence

from oracles.report.lines import plain


def table(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """No cell is ever cut or wrapped. The columns in `right` are aligned to the right."""
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(widths[n]) if n in right else cell.ljust(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()
        for row in cells
    ]
