from tenants.models.audit import AuditEntry
from tenants.models.base import TenantModel
from tenants.models.firms import Language, Membership, Role, Tenant
from tenants.models.jobs import Heartbeat, Job, JobFailure, Priority
from tenants.models.users import User

__all__ = [
    "AuditEntry",
    "Heartbeat",
    "Job",
    "JobFailure",
    "Language",
    "Membership",
    "Priority",
    "Role",
    "Tenant",
    "TenantModel",
    "User",
]
