"""What is in a workbook's own bytes, and would be lost by reading only its values."""

import io
import re
import zipfile

from ledger.importing.errors import BadFile
from ledger.importing.limits import MAX_UNPACKED_BYTES
from ledger.importing.table import UNCALCULATED

ZIP_SIGNATURE = b"PK\x03\x04"
STYLE_PARTS = ("xl/styles.xml", "styles.xml", "content.xml")
SHEET_FOLDER = "xl/worksheets/"
# A number format that prints Cr after a positive number, as xlsx, xls and ods store it.
CREDIT_FORMAT = re.compile(
    rb'formatCode="(?:[^";]|(?<=&quot);){0,60}(?:&quot; ?Cr\.?&quot;|\\C\\r)"'
    rb'|0" ?Cr\.?"(?!;)'
    rb"|<number:text> ?Cr\.?</number:text>(?!<style:map)"
)
ERROR_CELL = re.compile(rb'(<c [^<>]{0,200})t="e"')
FORMULA_WITHOUT_VALUE = re.compile(rb'<c (r="\w+")(?: s="\d+")?(?: t="n")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def prepare_workbook(content: bytes) -> bytes:
    if not content.startswith(ZIP_SIGNATURE):
        check_formats(content)
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BadFile("", [f"It unpacks to more than {MAX_UNPACKED_BYTES // 1024**2} MB. Split the list."])
        changed = {}
        for name in archive.namelist():
            if name in STYLE_PARTS:
                check_formats(archive.read(name))
            elif name.startswith(SHEET_FOLDER):
                sheet = archive.read(name)
                if (shown := show_errors(sheet)) != sheet:
                    changed[name] = shown
        return repack(archive, changed) if changed else content


def check_formats(styles: bytes) -> None:
    """Calamine gives values without their formats, so these credits would be read as debts."""
    if CREDIT_FORMAT.search(styles):
        problem = "Only the cells' number format (Dr or Cr) tells its credits from its debts."
        raise BadFile("", [f"{problem} Save it as CSV, which writes them out, and load that."])


def show_errors(sheet: bytes) -> bytes:
    """Calamine gives #REF! and uncalculated formulas as blanks, and a blank payment would be chased. Make them text."""
    if b't="e"' in sheet:
        sheet = ERROR_CELL.sub(rb'\1t="str"', sheet)
    if b"<f>" in sheet:
        sheet = FORMULA_WITHOUT_VALUE.sub(rb'<c \1 t="str"><v>%b</v></c>' % UNCALCULATED.encode(), sheet)
    return sheet


def repack(archive: zipfile.ZipFile, changed: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, changed.get(name) or archive.read(name))
    return buffer.getvalue()
