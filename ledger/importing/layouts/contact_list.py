"""Any sheet of names with phone numbers or e-mail addresses."""

from dataclasses import replace

from ledger.importing.entries import EMAIL, PHONE, name_in, read_contacts
from ledger.importing.errors import BadFile
from ledger.importing.grid import Grid
from ledger.importing.header import Header, Vocabulary, content_under, find_header
from ledger.importing.limits import MAX_EMAIL_LENGTH, MAX_NAME_LENGTH, MAX_PHONE_LENGTH
from ledger.importing.records import ContactRecord, Contacts
from ledger.importing.source import Source
from ledger.importing.table import Table
from ledger.importing.words import word_file, word_key

NAME = "contact_list"
CONTACTS = Vocabulary("contact", "contacts", "party", (), ())


def contact_header(table: Table) -> Header:
    """A plain "Name" is the party's, unless another column holds that."""
    header = find_header(table, CONTACTS)
    columns = dict(header.columns)
    if "party" not in columns and (name := columns.pop("name", None) or columns.pop("person", None)):
        columns["party"] = name
    return replace(header, columns=columns)


def fit(table: Table) -> int:
    header = contact_header(table)
    reachable = "party" in header.columns and header.columns.keys() & {"mobile", "phone", "email"}
    return len(header.columns) if reachable and not may_list_invoices(table, header) else 0


def may_list_invoices(table: Table, header: Header) -> bool:
    """Invoices under headings that we do not know must be asked about, and not taken for their phone numbers."""
    if any(header.names(heading) for heading in word_file("contacts")["directory_headings"]):
        return False
    if find_header(table).columns.keys() >= {"number", "amount"}:
        return True
    read = {column.index for column in header.columns.values()}
    unread = (index for index in range(len(header.headings)) if index not in read)
    return {"dates", "amounts"} <= {content_under(table, header.index, index) for index in unread}


def holds_contacts(source: Source) -> bool:
    invoices = any(
        find_header(table).columns.keys() >= {"number", "issue_date"} and not fit(table) for table in source.tables
    )
    return not invoices and any(map(fit, source.tables))


def contacts_in(source: Source) -> Contacts:
    findings = source.findings
    table = source.choose_table(fit, "contacts") or source.tables[0]
    grid = Grid(table, contact_header(table), findings)
    heading = word_key(grid.header.columns["party"].heading)
    rows = [row for row in grid.filled_rows() if word_key(grid.text(row, "party")) != heading]
    names = grid.parse(rows, "name", name_in)
    parties = names | grid.parse(rows, "party", name_in)
    emails = read_contacts(grid, rows, "email", EMAIL, MAX_EMAIL_LENGTH)
    phones = read_contacts(grid, rows, "phone", PHONE, MAX_PHONE_LENGTH)
    phones |= read_contacts(grid, rows, "mobile", PHONE, MAX_PHONE_LENGTH)
    findings.raise_problems()
    records = []
    for row in rows:
        if row not in phones and row not in emails:
            findings.warn("left out, because there is no phone number or e-mail address.", row)
        elif row not in parties:
            findings.warn("left out, because there is no name.", row)
        else:
            person = person_on(grid, row, parties[row])
            records.append(ContactRecord(row, parties[row], person, phones.get(row, ""), emails.get(row, "")))
    if not records:
        raise BadFile(findings.name, [f"No row under the headings in row {grid.header.index + 1} has a contact."])
    return Contacts(NAME, records, grid.header.fields_by_heading(), findings.warnings())


def person_on(grid: Grid, row: int, party: str) -> str:
    in_full = f"{grid.text(row, 'first_name')} {grid.text(row, 'last_name')}".strip()
    names = (grid.text(row, "person"), in_full, grid.text(row, "name"))
    return next((name[:MAX_NAME_LENGTH] for name in names if name and name != party), "")
