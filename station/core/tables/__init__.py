"""The one reader of CSV, TSV and XLSX tables. Every sheet, row and column ends as used, passed over or asked about.

Start at ``table.InputTable``, which takes these steps:

1. ``grids`` reads the file as text.
2. ``pages`` finds the sheets and their header, and ``column_names`` names the columns from their ``headings``.
3. ``sorting`` tells the rows of data from totals and notes, with the help of ``arithmetic``.
4. The bench picks its columns. ``panel`` finds those that are people's, and ``cells`` and ``dates`` read the values.
5. ``account`` tells the user what became of each part.
"""
