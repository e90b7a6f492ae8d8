"""What each of the two roles may do. These functions need Django set up."""

from django.db import connection

from tenants.errors import MunshiError


def require_restricted_role() -> None:
    """Row-level security is all that separates firms, so never work as a role that is, or can become, exempt."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_user, bool_or(rolsuper OR rolbypassrls) FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')"
        )
        role, exempt = cursor.fetchone()
    if exempt:
        raise MunshiError(
            f"the database role {role} is a superuser or has BYPASSRLS, itself or through another role, so it could "
            "read every firm's rows. Put the restricted role in DATABASE_URL: see docs/servers.md."
        )


def require_owner_role() -> None:
    """Migrations and backups must see every firm's rows, and migrations make tables."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT quote_ident(current_user), quote_ident(current_database()), rolsuper OR rolbypassrls, "
            "has_schema_privilege('public', 'CREATE') FROM pg_roles WHERE rolname = current_user"
        )
        role, database, exempt, may_create = cursor.fetchone()
    if not exempt:
        raise MunshiError(f"the owner role would miss rows. As a superuser, run: ALTER ROLE {role} BYPASSRLS;")
    if not may_create:
        raise MunshiError(
            f"the owner role cannot make tables. As a superuser, run: ALTER DATABASE {database} OWNER TO {role};"
        )


def grant_rows(role: str) -> None:
    """Let the runtime role read and write rows and nothing more: TRUNCATE, for one, ignores row-level security."""
    name = '"{}"'.format(role.replace('"', '""'))
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            GRANT USAGE ON SCHEMA public TO {name};
            GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name};
            GRANT USAGE, SELECT ON ALL SEQUENCES IN SCHEMA public TO {name};
            REVOKE TRUNCATE, REFERENCES, TRIGGER ON ALL TABLES IN SCHEMA public FROM {name};
            REVOKE INSERT, UPDATE, DELETE ON django_migrations FROM {name};
            """
        )
