from ledger.models import ColumnMapping

PARAMETERS = {"mapping_id": ColumnMapping}


def furnish(secret, party, owner):
    ColumnMapping.objects.create(signature="0" * 32, columns={"number": secret})
