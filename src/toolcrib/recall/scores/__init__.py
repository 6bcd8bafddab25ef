"""Says how relevant one text is to a query, from 0 to 1, whatever its rank."""
