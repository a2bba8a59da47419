"""A result as a workbook: any register, formatted for reading, and then the table."""

import math
import textwrap
from functools import cache, partial
from typing import Any

from nondetect.errors import spelt
from nondetect.results.formats import to_xlsx, write_cell
from nondetect.results.register import VERDICT_COLOURS, Register
from nondetect.results.result import Result
from nondetect.words import rounded

HEADER_ROW = 3
WIDTHS = {
    "verdict": 14,
    "risk": 17,
    "n": 9,
    "unit": 9,
    "category": 13,
    "failed_checks": 17,
    "next_step": 46,
}
USUAL_WIDTH, WIDEST_LABEL, PROSE_WIDTH, LINE = 11, 32, 110, 15
WITHIN_OTHERS = {"highest_sign", "risk_basis"}  # as in "<0.5" and "28% (cautious)"


def to_workbook(result: Result) -> bytes:
    register = result.handover()
    return to_xlsx(result.summary(), partial(_add_sheets, result, register) if register else None)


def _add_sheets(result: Result, register: Register, book: Any) -> None:
    findings = result.findings()
    _add_register(book, register, result.title, findings[0])
    sheet = book.add_worksheet("findings")
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    heading = book.add_format({"bold": True, "font_size": 12})
    sheet.set_column(0, 0, PROSE_WIDTH)
    parts = {"Findings": findings, "Data and model": result.details()}
    parts["Methods"] = [result.paragraph().text]
    lines = [
        x for name, said in parts.items() for x in [(name, heading), *((s, wrapped) for s in said)]
    ]
    for row, (text, style) in enumerate(lines):
        sheet.set_row(
            row, LINE * (_lines(text, PROSE_WIDTH) + (1 if style is heading and row else 0.4))
        )
        write_cell(sheet, row, 0, text, style)
    sheet.set_landscape()


def _add_register(book: Any, register: Register, title: str, conclusion: str) -> None:
    @cache
    def style(**own: Any) -> Any:
        rule = {"bottom": 1, "bottom_color": "#CCCCCC"}
        return book.add_format({"valign": "vcenter", "text_wrap": True, "indent": 1} | rule | own)

    frame, sheet = register.frame, book.add_worksheet("register")
    own = {name for name in frame if name in register.headings}
    shown = [name for name in frame if name not in WITHIN_OTHERS]
    widths = {
        name: WIDTHS.get(name, USUAL_WIDTH)
        if name in own
        else min(WIDEST_LABEL, 4 + max(len(name), *map(len, map(str, frame[name]))))
        for name in shown
    }
    side = {name: "right" if frame[name].dtype.kind in "if" else "left" for name in shown}
    write_cell(sheet, 0, 0, title, book.add_format({"bold": True, "font_size": 14}))
    write_cell(sheet, 1, 0, conclusion)
    sheet.set_row(HEADER_ROW, 4 * LINE)  # The last line is for the filter's button.
    for place, name in enumerate(shown):
        sheet.set_column(place, place, widths[name] + 1)
        heading = style(bold=True, bg_color="#EEEEEE", valign="top", align=side[name])
        write_cell(sheet, HEADER_ROW, place, register.headings.get(name, name), heading)
    for row, cells in enumerate(frame.to_dict("records"), HEADER_ROW + 1):
        cells["next_step"] = spelt(cells["next_step"])
        if sign := cells["highest_sign"]:  # As text, so that nothing takes it for a detect.
            cells["highest"] = sign + rounded(cells["highest"])
        lines = (_lines(cells[name], widths[name]) for name in shown if side[name] == "left")
        sheet.set_row(row, LINE * (0.3 + max(lines)))
        for place, name in enumerate(shown):
            look = _look(name, cells[name], cells["risk_basis"]) if name in own else {}
            write_cell(sheet, row, place, cells[name], style(align=side[name], **look))
    end = HEADER_ROW + len(frame)
    key = [line for sentence in register.key for line in textwrap.wrap(sentence, PROSE_WIDTH)]
    for row, line in enumerate(key, end + 2):
        write_cell(sheet, row, 0, line)
    sheet.freeze_panes(HEADER_ROW + 1, shown.index("verdict"))
    sheet.autofilter(HEADER_ROW, 0, end, len(shown) - 1)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.set_margins(0.3, 0.3, 0.5, 0.6)
    sheet.set_footer("&RPage &P")
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(HEADER_ROW)


def _lines(text: object, width: int) -> int:
    return max(1, len(textwrap.wrap(str(text), width)))


def _look(name: str, cell: Any, basis: str) -> dict[str, Any]:
    """Figures keep all their digits, and show three."""
    if name == "verdict":
        return {"bold": True, "bg_color": VERDICT_COLOURS.get(cell.split()[0], "#FFFFFF")}
    if name == "category":  # It starts with a digit, and follows a figure.
        return {"indent": 2}
    if name == "risk":
        size = '"<0.1%"' if cell < 0.001 else '">99.9%"' if cell > 0.999 else "0.0%"
        return {"num_format": size + (f'" ({basis})"' if basis else "")}
    if not (isinstance(cell, float) and math.isfinite(cell)):
        return {}
    places = 2 - int(f"{cell:e}".partition("e")[2])
    if name == "oel" and float(f"{cell:.4g}") == cell:  # as it was given
        return {}
    if not -10 < places < 9:
        return {"num_format": "0.00E+00"}
    return {"num_format": f"0.{'0' * places}" if places > 0 else "#,##0"}
