"""Text extraction from exported PDF files."""

import pypdfium2


def read_pdf_pages(path):
    with pypdfium2.PdfDocument(path) as document:
        return [page.get_textpage().get_text_range() for page in document]
