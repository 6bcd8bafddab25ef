"""The index of a PostgreSQL store, which lives in the database. Its SQL is in store/postgres/."""
