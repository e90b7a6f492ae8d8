"""Recognising India's tax deducted at source (TDS): the buyer pays the tax office a share of the invoice."""

from fractions import Fraction

# In tenths of a per cent: the rates commonly deducted on goods, contracts, commission, rent and fees.
TDS_RATES = (1, 10, 20, 50, 100)
GST_RATES = (0, 5, 12, 18, 28, 40)  # Per cent. TDS is worked out on the amount before GST.
TDS_REASON = "Tax deducted at source"
ROUNDING = 100  # Paise: buyers round the tax to the rupee.


def looks_like_tds(invoice_amount: int, shortfall: int, currency: str) -> bool:
    if currency != "INR" or not ROUNDING <= shortfall < invoice_amount:
        return False
    deductions = (Fraction(invoice_amount * rate, 10 * (100 + gst)) for rate in TDS_RATES for gst in GST_RATES)
    return any(abs(deduction - shortfall) < ROUNDING for deduction in deductions)
