from toolcrib.store import commands
from toolcrib.store.migrations import migrate


def test_an_older_stores_command_lines_lose_their_arguments_and_keep_their_times(crib):
    database = crib.runtime.database
    with database.writing() as connection:
        for line in ("npm test", "cd acme && npm test -- acme", "KEY=acme ./deploy", "curl https://acme.example"):
            connection.run("INSERT INTO command_times VALUES ('shop', ?, 2, 1000, '2026')", (line,))
        connection.run("DELETE FROM migrations WHERE name = '0011_command_labels'")
        migrate(connection, "test", {})
    runs = {each["command"]: each["runs"] for each in commands.slowest(database, "shop", 9)}
    assert runs == {"npm test": 4, "(other)": 2, "curl": 2}
