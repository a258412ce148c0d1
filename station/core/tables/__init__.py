"""The one reader of CSV, TSV and XLSX tables. Every sheet, row and column ends as used, passed over or asked about."""
