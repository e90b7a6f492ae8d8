from datetime import date

from django import forms

from tenants.context import current_tenant
from tenants.forms import DayField


class UploadForm(forms.Form):
    file = forms.FileField(
        label="List of invoices or past orders", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods"})
    )


class DateOrderForm(forms.Form):
    date_order = forms.ChoiceField(choices=[("dmy", "Day first"), ("mdy", "Month first")])


class LoadForm(forms.Form):
    books_date = DayField(
        label="The file is complete up to",
        required=False,
        help_text="Usually the day it was exported. A promise counts as broken only once the books are past its date.",
    )
    lists_all_unpaid = forms.BooleanField(
        label="It lists every unpaid invoice",
        required=False,
        help_text="Invoices from earlier files that are missing from this one then count as settled.",
    )

    def clean_books_date(self) -> date | None:
        day: date | None = self.cleaned_data["books_date"]
        if day and day > current_tenant().today():
            raise forms.ValidationError("That day has not come yet.")
        return day
