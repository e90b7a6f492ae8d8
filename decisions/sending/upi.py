from urllib.parse import quote, urlencode

import segno
from django.utils.safestring import SafeString, mark_safe

from ledger.money import to_decimal

UPI_CURRENCY = "INR"  # The only one that UPI carries.
LONGEST_NAME = 50  # Payment apps cut a name or a note off at about this length.


def upi_address(*, upi_id: str, payee: str, paise: int, note: str) -> str:
    amount = f"{to_decimal(paise, UPI_CURRENCY):f}"
    values = {"pa": upi_id, "pn": payee[:LONGEST_NAME], "am": amount, "cu": UPI_CURRENCY, "tn": note[:LONGEST_NAME]}
    return f"upi://pay?{urlencode(values, quote_via=quote, safe='@')}"


def qr_code(address: str) -> SafeString:
    """Black on white in either colour scheme, as scanners need. The SVG holds paths, and none of the address's text."""
    code = segno.make(address, error="m", micro=False)
    return mark_safe(code.svg_inline(light="#fff", omitsize=True, title="UPI QR code", svgclass="qr", lineclass=None))
