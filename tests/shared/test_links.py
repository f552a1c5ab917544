import pytest

from scoutkit.text.links import URL, page_identity


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("据https://news.example/a.html报道，渡轮停航。", "https://news.example/a.html"),
        ("详见https://ferry.example.com的公告", "https://ferry.example.com"),
        ("https://ferry.example/fares.PDFを参照", "https://ferry.example/fares.PDF"),
        ("见https://wiki.example/2008年奥运会。", "https://wiki.example/2008年奥运会"),
        ("https://wiki.example.org/C语言 says", "https://wiki.example.org/C语言"),
        ("(see https://wiki.example/Ferry_(ship)).", "https://wiki.example/Ferry_(ship)"),
    ],
)
def test_an_address_ends_where_the_prose_goes_on(text, address):
    assert URL.findall(text) == [address]


def test_a_route_is_a_page_of_its_own_and_a_section_is_not():
    assert page_identity("http://a.test/#/one") != page_identity("http://a.test/#/two")
    assert page_identity("http://a.test/#one") == page_identity("http://a.test/#two")
