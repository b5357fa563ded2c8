"""The one type of input: how anything becomes one, and how several are aligned by label."""
