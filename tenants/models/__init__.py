from tenants.models.audit import AuditEntry
from tenants.models.base import TenantModel
from tenants.models.firms import Language, Membership, Role, Tenant
from tenants.models.jobs import Heartbeat, Job, JobFailure, Priority
from tenants.models.tokens import ProviderStatus, Purpose, Setback, TokenUse
from tenants.models.users import User

__all__ = [
    "AuditEntry",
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
    "Tenant",
    "TenantModel",
    "TokenUse",
    "User",
]
