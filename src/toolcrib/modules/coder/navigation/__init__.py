"""Finding one's way in a repository: its map, its symbols, and structural search."""
