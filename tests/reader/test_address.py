import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutkit.errors import InputError
from scoutkit.fetch.address import clean_url


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("example.com", "https://example.com/"),
        ("  <https://example.com/a>\n", "https://example.com/a"),
        ("<https://example.com/a>.", "https://example.com/a"),
        ("“example.com/a”", "https://example.com/a"),
        ("[the docs](https://example.com/a_(b))", "https://example.com/a_(b)"),
        ("HTTPS://Example.COM:443/Path#part", "https://example.com/Path"),
        ("//example.com/a", "https://example.com/a"),
        ("https:/example.com", "https://example.com/"),
        ("localhost:8080/a", "http://localhost:8080/a"),
        ("[::1]:8080", "http://[::1]:8080/"),
        ("bücher.example/straße?q=ö", "https://xn--bcher-kva.example/stra%C3%9Fe?q=%C3%B6"),
        ("例子。测试/路径", "https://xn--fsqu00a.xn--0zwm56d/%E8%B7%AF%E5%BE%84"),
        ("example.com/a%20b c%2Fd/100%?x=%26&y=1+2", "https://example.com/a%20b%20c%2Fd/100%25?x=%26&y=1+2"),
        ("\u200bexample.com/a\ufeff", "https://example.com/a"),
        ("example.com/?next=http://other.example/", "https://example.com/?next=http://other.example/"),
        ("https://example.com\\@other.example/", "https://example.com/@other.example/"),
    ],
)
def test_pasted_addresses(pasted, meant):
    assert clean_url(pasted) == meant


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (" ", "empty"),
        ("file:///notes.txt", "file:"),
        ("ftp://example.com", "ftp:"),
        ("javascript:alert(1)", "javascript:"),
        ("/home/ana/page.html", "file path"),
        ("what is a tide", "not a web address"),
        ("https://", "not a web address"),
        ("example.com:99999", "not a web address"),
        ("example.com/" + "a" * 9000, "8,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_address_is_named(pasted, cause):
    with pytest.raises(InputError, match=cause):
        clean_url(pasted)


@given(st.sampled_from(["", "http://", "example.com/"]), st.text(st.characters() | st.sampled_from("/:.@[]%?#\ud800")))
def test_any_text_is_refused_or_cleaned_for_good(prefix, text):
    try:
        url = clean_url(prefix + text)
    except InputError:
        return
    assert url.isascii()
    assert clean_url(url) == url
