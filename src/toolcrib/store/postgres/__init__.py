"""The store on a PostgreSQL server. Importing its modules brings psycopg, except for the three `search_` ones."""
