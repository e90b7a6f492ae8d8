import argparse

from config.cli.arguments import Commands
from config.cli.firms import find_tenant


def add_commands(commands: Commands) -> None:
    actions = commands.add_parser("apikey", help="Create a key for the REST API")
    parser = actions.add_subparsers(metavar="ACTION", required=True).add_parser("create", help="Print a new key")
    parser.add_argument("--tenant", required=True, metavar="SLUG")
    parser.add_argument("--name", default="Command line", help="its name in the audit trail")
    parser.add_argument("--read-only", action="store_true", help="it can read, and change nothing")
    parser.set_defaults(run=create)


def create(arguments: argparse.Namespace) -> None:
    tenant = find_tenant(arguments.tenant)
    from api.actions import create_key
    from api.models import ApiKey
    from tenants.context import tenant_context

    access = ApiKey.Access.READ_ONLY if arguments.read_only else ApiKey.Access.READ_WRITE
    with tenant_context(tenant):
        _, token = create_key(name=arguments.name, access=access)
    print(token)
