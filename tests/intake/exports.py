"""The model's books as the files and batches that a firm would really send."""

from collections import Counter

from tests.importing.day_books import entry, share
from tests.intake.firm import START, Sale


def _voucher(key, kind, day, number, *entries, cancelled=False):
    head = f"<GUID>{key}</GUID><DATE>{day:%Y%m%d}</DATE><VOUCHERTYPENAME>{kind}</VOUCHERTYPENAME>"
    head += f"<VOUCHERNUMBER>{number}</VOUCHERNUMBER>" + "<ISCANCELLED>Yes</ISCANCELLED>" * cancelled
    return day, f"<VOUCHER>{head}{'' if cancelled else ''.join(entries)}</VOUCHER>"


def day_book(firm, start=START):
    names = {customer: name.replace("&", "&amp;") for customer, name in firm.names.items()}
    groups = dict.fromkeys(names.values(), "Sundry Debtors") | {"HDFC": "Bank Accounts", "Goods": "Sales Accounts"}
    vouchers = []
    for each in firm.sales:
        billed = entry(names[each.customer], -each.amount, share(each.number, "New Ref", -each.amount))
        vouchers.append(
            _voucher(
                f"g{each.id}",
                "Sales",
                each.date,
                each.number,
                billed,
                entry("Goods", each.amount),
                cancelled=each.cancelled,
            )
        )
    for each in firm.payments:
        name, whole = names[each.customer], each.amount + sum(amount for _, amount in each.refunds)
        shares = [share(sale.number, "Agst Ref", amount) for sale, amount in each.shares.items()]
        shares += [share(each.id, "Advance", rest)] if (rest := whole - each.shares.total()) else []
        kind, other = ("Receipt", "HDFC") if each.is_cash else ("Credit Note", "Goods")
        sides = entry(name, whole, *shares), entry(other, -whole)
        vouchers.append(_voucher(f"g{each.id}", kind, each.date, each.id, *sides, cancelled=each.cancelled))
        debits = [(day, {each.id: amount}) for day, amount in each.refunds]
        debits += [(each.bounced, {sale.number: amount for sale, amount in each.shares.items()})] * bool(each.bounced)
        for place, (day, parts) in enumerate(debits):
            taken = entry(name, -sum(parts.values()), *(share(bill, "Agst Ref", -part) for bill, part in parts.items()))
            key = f"{each.id}-{place}"
            vouchers.append(_voucher(f"g{key}", "Payment", day, key, taken, entry("HDFC", sum(parts.values()))))
    messages = [f'<LEDGER NAME="{name}"><PARENT>{group}</PARENT></LEDGER>' for name, group in groups.items()]
    messages += [text for day, text in vouchers if day >= start]
    period = f"<SVFROMDATE>{start:%Y%m%d}</SVFROMDATE><SVTODATE>{firm.today:%Y%m%d}</SVTODATE>"
    body = "\n".join(f"<TALLYMESSAGE>{message}</TALLYMESSAGE>" for message in messages)
    head = f"<REQUESTDESC><STATICVARIABLES>{period}</STATICVARIABLES></REQUESTDESC>"
    return f"<ENVELOPE><BODY><IMPORTDATA>{head}<REQUESTDATA>{body}</REQUESTDATA></IMPORTDATA></BODY></ENVELOPE>"


def outstandings(firm):
    lines = ["Acme", "Bills Receivable", f"1-Apr-25 to {firm.today:%d-%b-%y}"]
    lines.append("Date,Ref. No.,Party's Name,Opening Amount,Pending Amount,Due on,Overdue by days")
    for each in (each for each in firm.sales if firm.open_amount(each)):
        amounts = f"{each.amount}.00 Dr,{firm.open_amount(each)}.00 Dr"
        lines.append(f"{each.date:%d-%b-%y},{each.number},{firm.names[each.customer]},{amounts},31-Dec-26,")
    for each in (each for each in firm.payments if each.unapplied):
        amounts = f"{each.amount}.00 Cr,{each.unapplied}.00 Cr"
        lines.append(f"{each.date:%d-%b-%y},{each.id},{firm.names[each.customer]},{amounts},31-Dec-26,")
    return "\n".join(lines)


def zoho_invoices(firm):
    lines = ["Invoice Date,Invoice ID,Invoice Number,Invoice Status,Customer Name,Customer ID,Due Date,Total,Balance"]
    for each in firm.sales:
        status = "Void" if each.cancelled else "Open" if firm.open_amount(each) else "Closed"
        cells = each.date, f"8{each.id[1:]}", each.number, status, firm.names[each.customer], each.customer
        lines.append(",".join(map(str, (*cells, "2026-12-31", each.amount, firm.open_amount(each)))))
    return "\n".join(lines)


def zoho_payments(firm):
    """None if there are none."""
    lines = [
        "CustomerPayment ID,CustomerID,Customer Name,Date,Amount,Unused Amount,Amount Applied to Invoice,Invoice Number"
    ]
    for each in (each for each in firm.payments if each.stands and each.is_cash):
        cells = f"9{each.id[1:]}", each.customer, firm.names[each.customer], each.date, each.amount, each.unapplied
        parts = [(amount, sale.number) for sale, amount in each.shares.items()] or [("", "")]
        lines += [",".join(map(str, (*cells, *part))) for part in parts]
    return "\n".join(lines) if lines[1:] else None


def batch(firm, *, is_closed=True):
    lists, totals, counts = {"invoices": [], "receipts": [], "credit_notes": []}, Counter(), Counter()
    for each in (*firm.sales, *firm.payments, *firm.deleted):
        item = {"external_id": each.id, "party": str(each.customer), "amount": str(each.amount), "void": False}
        if isinstance(each, Sale):
            name, item = "invoices", item | {"number": each.number, "issue_date": str(each.date)}
        else:
            name = "receipts" if each.is_cash else "credit_notes"
            shares = [{"invoice": sale.id, "amount": str(amount)} for sale, amount in each.shares.items()]
            item |= {"date": str(each.date), "allocations": shares}
            item |= {"void": True, "void_date": str(each.bounced)} if each.bounced else {}
        if each.cancelled or each in firm.deleted:
            item = {"external_id": each.id, "void": True}
        lists[name].append(item)
        totals[name], counts[name] = totals[name] + each.amount * (not item["void"]), counts[name] + (not item["void"])
    control = {name: {"count": counts[name], "totals": {"INR": str(totals[name])}} for name in lists}
    parties = [{"external_id": str(customer), "name": name} for customer, name in firm.names.items()]
    return {
        "source": "books",
        "books_date": str(firm.today),
        "parties": parties,
        **lists,
        "control": control if is_closed else None,
    }
