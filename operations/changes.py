from enum import auto

from tenants.changes import Change


class ExportChange(Change):
    EXPORT_REQUESTED = auto()
    EXPORT_DOWNLOADED = auto()
