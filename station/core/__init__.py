"""What every bench builds on: the lab, its records and settings, the table reader and the report blocks."""
