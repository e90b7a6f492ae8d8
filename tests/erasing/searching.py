import psycopg
from psycopg import sql

_COLUMNS = """
    SELECT table_schema, table_name, column_name, data_type FROM information_schema.columns
    JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema')
"""


def columns_holding(url, word):
    """Every column of every table in that database, whichever firm a row belongs to."""
    with psycopg.connect(url) as database:
        searches = [
            sql.SQL("SELECT {} WHERE EXISTS (SELECT FROM {} WHERE strpos(lower({}), {}) > 0)").format(
                f"{table}.{column}",
                sql.Identifier(schema, table),
                sql.SQL("encode({}, 'escape')" if kind == "bytea" else "{}::text").format(sql.Identifier(column)),
                word.lower(),
            )
            for schema, table, column, kind in database.execute(_COLUMNS).fetchall()
        ]
        database.execute("SET jit = off")
        return {name for (name,) in database.execute(sql.SQL(" UNION ALL ").join(searches))}
