"""Results for people to look at: figures, pages and tables for the terminal."""
