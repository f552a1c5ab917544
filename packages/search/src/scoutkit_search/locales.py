"""The country and the language of a query, for the providers that take them. Each is "" where it is not known."""

from scoutkit.text.language import language_of
from scoutkit_search.countries import country_code
from scoutkit_search.query import Query

# Those that Brave searches in, by their ISO codes. Google has them all too. Marathi is left out, since short
# Hindi questions are often taken for it.
_LANGUAGES = (
    "ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu it ja ko lt lv ms nl no pl pt ro ru sk sl sv th tr uk "
    "vi zh"
)
_BY_SCRIPT = {"HANGUL": "ko", "THAI": "th", "HEBREW": "he"}


def country_of(query: Query) -> str:
    return country_code(query.place.country) if query.place else ""


def query_language(query: Query) -> str:
    """A few keywords often do not tell, and a wrong guess would hide the best results."""
    language = language_of(query.text)
    code = _BY_SCRIPT.get(language.script, language.code)
    return code if code in _LANGUAGES.split() else ""
