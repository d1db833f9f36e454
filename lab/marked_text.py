"""The parts of a Markdown page that lab/publish rewrites.

A block lies between the lines `<!-- figures: KIND -->` and `<!-- end -->`. Its table's first cells
say what each row shows, so a row is added by writing those and leaving the rest empty.
"""

import re
from collections.abc import Callable, Mapping

Row = list[str]
Rewrite = Callable[[str], str]

BLOCK = re.compile(r"(?<=<!-- figures: )([\w-]+)( -->\n)(.*?)(?=<!-- end -->)", re.DOTALL)
TABLE = re.compile(r"^(\|.*\n)(\|[-:|]+\n)((?:\|.*\n)*)", re.MULTILINE)


def cells(line: str) -> Row:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


def code(cell: str) -> str:
    """The first words that a cell has in backquotes, if any."""
    return cell.split("`")[1] if "`" in cell else ""


def rewrite_rows(block: str, rewrite: Callable[[Row, list[Row]], list[Row]]) -> str:
    """`rewrite` gets the titles and the rows of the block's table."""
    def table(found: re.Match[str]) -> str:
        rows = rewrite(cells(found[1]), [cells(line) for line in found[3].splitlines()])
        lines = ("|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in rows)
        return found[1] + found[2] + "".join(f"{line}\n" for line in lines)

    return TABLE.sub(table, block)


def rewrite_blocks(page: str, kinds: Mapping[str, Rewrite]) -> str:
    """Blocks of other kinds stay as they are."""
    return BLOCK.sub(lambda found: found[1] + found[2] + kinds.get(found[1], str)(found[3]), page)
