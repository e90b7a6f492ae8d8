from tenants.models.audit import AuditEntry
from tenants.models.base import TenantModel
from tenants.models.firms import Language, Membership, Role, Tenant
from tenants.models.jobs import FailedJob, Heartbeat, Job, JobFailure, Priority, Tally
from tenants.models.tokens import ProviderStatus, Purpose, Setback, TokenUse
from tenants.models.users import User

__all__ = [
    "AuditEntry",
    "FailedJob",
    "Heartbeat",
    "Job",
    "JobFailure",
    "Language",
    "Membership",
    "Priority",
    "ProviderStatus",
    "Purpose",
    "Role",
    "Setback",
    "Tally",
    "Tenant",
    "TenantModel",
    "TokenUse",
    "User",
]
