"""Builds Day Books. An amount is written as Tally writes it: a debit is negative."""

from tests.importing.samples import read


def share(name, kind, amount, period=""):
    return (
        f'<BILLALLOCATIONS.LIST><NAME>{name}</NAME><BILLCREDITPERIOD JD="46112">{period}</BILLCREDITPERIOD>'
        f"<BILLTYPE>{kind}</BILLTYPE><AMOUNT> {amount}</AMOUNT></BILLALLOCATIONS.LIST>"
    )


def entry(ledger, amount, *shares, tag="ALLLEDGERENTRIES.LIST", more=""):
    bills = "".join(shares) or "<BILLALLOCATIONS.LIST> </BILLALLOCATIONS.LIST>"
    return f"<{tag}><LEDGERNAME>{ledger}</LEDGERNAME>{more}<AMOUNT>{amount}</AMOUNT>{bills}</{tag}>"


def voucher(kind, day, *parts, number="1"):
    head = (
        f"<DATE>202604{day:02}</DATE><VOUCHERTYPENAME>{kind}</VOUCHERTYPENAME><VOUCHERNUMBER>{number}</VOUCHERNUMBER>"
    )
    return f"<VOUCHER>{head}{''.join(parts)}</VOUCHER>"


def sale(name, amount, *parts, party="Kaveri", kind="Sales", day=1, period=""):
    billed = entry(party, f"-{amount}", share(name, "New Ref", f"-{amount}", period))
    return voucher(kind, day, billed, entry("Goods", 1), *parts)


def receipt(name, amount, *parts, party="Kaveri", kind="Agst Ref", day=9):
    return voucher("Receipt", day, entry(party, amount, share(name, kind, amount)), entry("HDFC", -1), *parts)


def day_book(*messages):
    body = "\n".join(f"<TALLYMESSAGE>{message}</TALLYMESSAGE>" for message in messages)
    return f"<ENVELOPE><BODY><IMPORTDATA><REQUESTDATA>{body}</REQUESTDATA></IMPORTDATA></BODY></ENVELOPE>"


def read_day_book(*messages):
    return read(day_book(*messages))
