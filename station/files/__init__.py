"""Users' tables, from bytes to rows."""
