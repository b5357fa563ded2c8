"""Research packages' measures by id, and users' own, under similarity-repository's interface."""
