"""The Excel workbook, with a module per sheet."""
