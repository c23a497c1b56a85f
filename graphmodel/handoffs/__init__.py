"""The user's files, to `Handoff` values."""
