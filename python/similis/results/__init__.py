"""What calls return, as plain data, and the warnings that go with it."""
