from django.core.validators import RegexValidator

# A line break in a header would start another header. The last three are breaks to Python's `email` package too.
validate_one_line = RegexValidator(r"[\x00-\x1f\x7f\x85\u2028\u2029]", "Keep this to one line.", inverse_match=True)
validate_upi_id = RegexValidator(r"^[A-Za-z0-9._-]{2,}@[A-Za-z][A-Za-z0-9]+\Z", "A UPI id looks like acme@okbank.")
