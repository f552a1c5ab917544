from dataclasses import astuple

import pytest

from scoutkit import InputError
from scoutkit_search.places import parse_place
from scoutkit_search.query import Query


@pytest.mark.parametrize(
    ("location", "place"),
    [
        ("湖北省武汉市", ("", "湖北省", "武汉市")),
        ("北京市", ("", "北京市", "")),
        ("武汉", ("", "", "武汉")),
        ("湖北武汉", ("", "湖北", "武汉")),
        ("中国 湖北省 武汉市 洪山区", ("中国", "湖北省", "武汉市")),
        ("武汉，湖北，中国", ("中国", "湖北", "武汉")),
        ("广西壮族自治区南宁市", ("", "广西壮族自治区", "南宁市")),
        ("吉林市", ("", "", "吉林市")),
        ("日本东京", ("日本", "", "东京")),
        ("Wuhan, Hubei, China", ("中国", "Hubei", "Wuhan")),
        ("Wuhan China", ("中国", "", "Wuhan")),
        ("Paris, France", ("France", "", "Paris")),
        ("Austin, Texas", ("", "Texas", "Austin")),
        (" New York ", ("", "", "New York")),
        ("Japan", ("Japan", "", "")),
        ({"country": "China", "City": "Wuhan", "region": None}, ("China", "", "Wuhan")),
        ('{"city": "Wuhan", "province": "Hubei"}', ("", "Hubei", "Wuhan")),
        ("{'city': 'Wuhan'}", ("", "", "Wuhan")),
    ],
)
def test_places(location, place):
    assert astuple(parse_place(location)) == place


@pytest.mark.parametrize("location", [None, "", " , ", {}, "{}", {"city": ""}])
def test_no_place(location):
    assert parse_place(location) is None


@pytest.mark.parametrize("location", ['{"city": ', {"latitude": 30.5}, "x" * 600])
def test_a_bad_place_names_the_argument(location):
    with pytest.raises(InputError, match="`location`"):
        parse_place(location)


@pytest.mark.parametrize(
    "sites", ["a.org, b.org", '["a.org", "b.org"]', "site:a.org OR site:*.b.org", ["https://www.A.org/x", "b.org/"]]
)
def test_sites_as_people_write_them(sites):
    query = Query.parse("tides", sites=sites)
    assert query.sites == ("a.org", "b.org")
    assert query.allows_site("https://docs.a.org/x")
    assert not query.allows_site("https://nota.org/a.org")
