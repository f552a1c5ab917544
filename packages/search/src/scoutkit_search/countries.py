"""Countries, by their ISO codes and the names that Tavily accepts."""

_COUNTRIES = (
    "af afghanistan, al albania, dz algeria, ad andorra, ao angola, ar argentina, am armenia, au australia, "
    "at austria, az azerbaijan, bs bahamas, bh bahrain, bd bangladesh, bb barbados, by belarus, be belgium, "
    "bz belize, bj benin, bt bhutan, bo bolivia, ba bosnia and herzegovina, bw botswana, br brazil, bn brunei, "
    "bg bulgaria, bf burkina faso, bi burundi, kh cambodia, cm cameroon, ca canada, cv cape verde, "
    "cf central african republic, td chad, cl chile, cn china, co colombia, km comoros, cg congo, cr costa rica, "
    "hr croatia, cu cuba, cy cyprus, cz czech republic, dk denmark, dj djibouti, do dominican republic, ec ecuador, "
    "eg egypt, sv el salvador, gq equatorial guinea, er eritrea, ee estonia, et ethiopia, fj fiji, fi finland, "
    "fr france, ga gabon, gm gambia, ge georgia, de germany, gh ghana, gr greece, gt guatemala, gn guinea, ht haiti, "
    "hn honduras, hu hungary, is iceland, in india, id indonesia, ir iran, iq iraq, ie ireland, il israel, it italy, "
    "jm jamaica, jp japan, jo jordan, kz kazakhstan, ke kenya, kw kuwait, kg kyrgyzstan, lv latvia, lb lebanon, "
    "ls lesotho, lr liberia, ly libya, li liechtenstein, lt lithuania, lu luxembourg, mg madagascar, mw malawi, "
    "my malaysia, mv maldives, ml mali, mt malta, mr mauritania, mu mauritius, mx mexico, md moldova, mc monaco, "
    "mn mongolia, me montenegro, ma morocco, mz mozambique, mm myanmar, na namibia, np nepal, nl netherlands, "
    "nz new zealand, ni nicaragua, ne niger, ng nigeria, kp north korea, mk north macedonia, no norway, om oman, "
    "pk pakistan, pa panama, pg papua new guinea, py paraguay, pe peru, ph philippines, pl poland, pt portugal, "
    "qa qatar, ro romania, ru russia, rw rwanda, sa saudi arabia, sn senegal, rs serbia, sg singapore, sk slovakia, "
    "si slovenia, so somalia, za south africa, kr south korea, ss south sudan, es spain, lk sri lanka, sd sudan, "
    "se sweden, ch switzerland, sy syria, tw taiwan, tj tajikistan, tz tanzania, th thailand, tg togo, "
    "tt trinidad and tobago, tn tunisia, tr turkey, tm turkmenistan, ug uganda, ua ukraine, ae united arab emirates, "
    "gb united kingdom, us united states, uy uruguay, uz uzbekistan, ve venezuela, vn vietnam, ye yemen, zm zambia, "
    "zw zimbabwe"
)
_CODES = {each[3:]: each[:2] for each in _COUNTRIES.split(", ")}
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
_BY_SPELLING = {name: name for name in _CODES} | {
    spelling: name for name, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split("|")
}


def country_name(text: str) -> str:
    """The country's English name in lower case, or "" if the text names none."""
    return _BY_SPELLING.get(text.lower().replace(".", "").removeprefix("the ").strip(), "")


def country_code(text: str) -> str:
    """The ISO code, in lower case, of a country that is given by its name or its code. Empty for any other text."""
    code = text.strip().lower()
    return _CODES.get(country_name(text)) or (code if code in _CODES.values() else "")
