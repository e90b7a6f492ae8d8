import argparse

from config.cli.arguments import Commands, add_command, add_group, add_tenant
from config.cli.firms import find_tenant


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "apikey", "Make a key for the REST API")
    parser = add_command(group, "create", create, "Print a new key, which cannot be had again")
    add_tenant(parser)
    parser.add_argument("--name", default="Command line", help="its name in the audit trail")
    parser.add_argument("--read-only", action="store_true", help="it can read, and change nothing")


def create(arguments: argparse.Namespace) -> None:
    tenant = find_tenant(arguments.tenant)
    from api.actions import create_key
    from api.models import ApiKey
    from tenants.context import tenant_context

    access = ApiKey.Access.READ_ONLY if arguments.read_only else ApiKey.Access.READ_WRITE
    with tenant_context(tenant):
        _, token = create_key(name=arguments.name, access=access)
    print(token)
