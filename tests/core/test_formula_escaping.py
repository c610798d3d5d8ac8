import pytest
from hypothesis import given
from hypothesis import strategies as st

from daypart.core.formula_escaping import escape_formula, unescape_formula


@pytest.mark.parametrize("text", ["=1+1", "+44", "-5", "@home", "\t=1", "\r=1", "'=x", "''-"])
def test_formula_gets_one_apostrophe(text):
    assert escape_formula(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "'", "News", "'Allo 'Allo!", "1+1=2"])
def test_other_text_is_unchanged(text):
    assert escape_formula(text) == unescape_formula(text) == text


@given(st.text("'=+-@\t\r a"))
def test_unescape_inverts_escape(text):
    assert unescape_formula(escape_formula(text)) == text
