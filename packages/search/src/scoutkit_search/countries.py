"""Countries, by the names that Tavily accepts."""

_NAMES = (
    "afghanistan, albania, algeria, andorra, angola, argentina, armenia, australia, austria, azerbaijan, bahamas,"
    " bahrain, bangladesh, barbados, belarus, belgium, belize, benin, bhutan, bolivia, bosnia and herzegovina, "
    "botswana, brazil, brunei, bulgaria, burkina faso, burundi, cambodia, cameroon, canada, cape verde, central "
    "african republic, chad, chile, china, colombia, comoros, congo, costa rica, croatia, cuba, cyprus, czech "
    "republic, denmark, djibouti, dominican republic, ecuador, egypt, el salvador, equatorial guinea, eritrea, "
    "estonia, ethiopia, fiji, finland, france, gabon, gambia, georgia, germany, ghana, greece, guatemala, guinea,"
    " haiti, honduras, hungary, iceland, india, indonesia, iran, iraq, ireland, israel, italy, jamaica, japan, "
    "jordan, kazakhstan, kenya, kuwait, kyrgyzstan, latvia, lebanon, lesotho, liberia, libya, liechtenstein, "
    "lithuania, luxembourg, madagascar, malawi, malaysia, maldives, mali, malta, mauritania, mauritius, mexico, "
    "moldova, monaco, mongolia, montenegro, morocco, mozambique, myanmar, namibia, nepal, netherlands, new "
    "zealand, nicaragua, niger, nigeria, north korea, north macedonia, norway, oman, pakistan, panama, papua new "
    "guinea, paraguay, peru, philippines, poland, portugal, qatar, romania, russia, rwanda, saudi arabia, "
    "senegal, serbia, singapore, slovakia, slovenia, somalia, south africa, south korea, south sudan, spain, sri "
    "lanka, sudan, sweden, switzerland, syria, taiwan, tajikistan, tanzania, thailand, togo, trinidad and tobago,"
    " tunisia, turkey, turkmenistan, uganda, ukraine, united arab emirates, united kingdom, united states, "
    "uruguay, uzbekistan, venezuela, vietnam, yemen, zambia, zimbabwe"
)
_OTHER_SPELLINGS = {
    "australia": "澳大利亚",
    "canada": "加拿大",
    "china": "中国|中华人民共和国|cn|prc|mainland china",
    "czech republic": "czechia",
    "france": "法国",
    "germany": "德国|deutschland",
    "india": "印度",
    "indonesia": "印度尼西亚",
    "italy": "意大利",
    "japan": "日本",
    "russia": "俄罗斯|россия",
    "singapore": "新加坡",
    "south korea": "韩国|korea",
    "spain": "西班牙|españa",
    "thailand": "泰国",
    "turkey": "türkiye",
    "united arab emirates": "uae",
    "united kingdom": "英国|uk|gb|great britain|england|scotland|wales",
    "united states": "美国|us|usa|united states of america",
}
_BY_SPELLING = {name: name for name in _NAMES.split(", ")} | {
    spelling: name for name, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split("|")
}


def country_name(text: str) -> str:
    """The country's English name in lower case, or "" if the text names none."""
    return _BY_SPELLING.get(text.lower().replace(".", "").removeprefix("the ").strip(), "")
