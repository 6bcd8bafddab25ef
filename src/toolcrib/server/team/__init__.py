"""Both ends of the line between a laptop and a team's server. docs/laptops.md says what crosses it."""

ROUTE = "/laptop"
PROTOCOL = 1
PARCELS_PER_REQUEST = 20
