"""Excel and OpenDocument workbooks: from bytes to a table for each sheet.

Calamine allots memory for the whole rectangle that a sheet spans, and aborts the process when it cannot. One cell at
XFD1048576 in a 5 KB file would end a web worker, so workbooks are opened in a child process with a memory limit.
"""

import io
import pickle
import re
import resource
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date, datetime

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ledger.importing.errors import BadFile
from ledger.importing.limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_MEMORY, MAX_WORKBOOK_SECONDS
from ledger.importing.table import Cell, Table, check_cell_lengths, check_size

ZIP_SIGNATURE = b"PK\x03\x04"
COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
STYLE_PARTS = ("xl/styles.xml", "styles.xml", "content.xml")
# A number format that prints Cr after a positive number, as xlsx, xls and ods store it.
CREDIT_FORMAT = re.compile(
    rb'formatCode="(?:[^";]|(?<=&quot);){0,60}&quot; ?Cr\.?&quot;"|0" ?Cr\.?"(?!;)|<number:text> ?Cr\.?</number:text>'
)
TOO_LARGE = "It is too large to open, or is damaged. Delete any stray cells far from the list, or save it as CSV."


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_SIGNATURE, COMPOUND_FILE_SIGNATURE))


def read_workbook(content: bytes, name: str) -> list[Table]:
    """The visible sheets, in order."""
    # -P keeps the working directory out of the child's import path.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=MAX_WORKBOOK_SECONDS, check=True)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        raise BadFile(name, [TOO_LARGE]) from None
    answer: list[Table] | BadFile = pickle.loads(child.stdout)
    if isinstance(answer, BadFile):
        raise BadFile(name, answer.problems)
    return answer


def open_sheets(content: bytes) -> list[Table]:
    check_packaging(content)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tables = []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        if sheet.end is None:
            continue
        check_size(about.name, sheet.end[0] + 1, sheet.end[1] + 1)
        rows = [[plain_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        for row_number, row in enumerate(rows, 1):
            check_cell_lengths(about.name, row_number, row)
        tables.append(Table(rows, about.name))
    return tables


def check_packaging(content: bytes) -> None:
    styles = [content]
    if content.startswith(ZIP_SIGNATURE):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadFile("", [f"It unpacks to more than {MAX_UNPACKED_BYTES // 1024**2} MB. Split the list."])
            styles = [archive.read(part) for part in STYLE_PARTS if part in archive.namelist()]
    # Calamine gives values without their formats, so these credits would be read as debts.
    if any(b"Cr" in part and CREDIT_FORMAT.search(part) for part in styles):
        problem = "Only the cells' number format (Dr or Cr) tells its credits from its debts."
        raise BadFile("", [f"{problem} Save it as CSV, which writes them out, and load that."])


def plain_cell(value: object) -> Cell:
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, str | float | date):
        return value
    return str(value)


def answer_parent() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS does not offer this limit, and a container may have set a lower one.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_WORKBOOK_MEMORY, MAX_WORKBOOK_MEMORY))
    answer: list[Table] | BadFile
    try:
        answer = open_sheets(sys.stdin.buffer.read())
    except BadFile as refusal:
        answer = refusal
    except PasswordError:
        answer = BadFile("", ["It is protected by a password. Save a copy without one."])
    except MemoryError:
        answer = BadFile("", [TOO_LARGE])
    except Exception:  # A damaged file can fail in zipfile, zlib or calamine, each with errors of its own.
        answer = BadFile("", ["It is damaged, or is not a workbook. Save it again as Excel (.xlsx) or CSV."])
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    answer_parent()
