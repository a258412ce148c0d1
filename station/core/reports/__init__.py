"""One report model, rendered to PDF, XLSX, CSV and JSON."""
