"""Recognises a page that stands in the way of the one asked for."""

import re

from scoutkit.fetch.obstacles import Obstacle
from scoutkit.reading.documents.html.tree import ARTICLE, ASIDE, DIALOG, FOOTER, HEADER, NAV, PRE, Tree

# Such a page says little. A page with more words than this is about the subject, not an instance of it.
MAX_OBSTACLE_WORDS = 150

_SIGNS = {
    # First what its title or top heading would be, then what its text would say.
    Obstacle.BOT_CHECK: (
        r"just a moment|attention required|access denied|(?:robot|security|bot) check|are you a (?:ro)?bot|captcha"
        r"|pardon our interruption|human verification|client challenge|安全验证|人机验证|访问验证|验证码",
        r"(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure) (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a \w*bot)"
        r"|checking your browser before|checking if the site connection is secure|unusual traffic from your"
        r"|enable javascript and cookies to continue|complete the (?:security check|captcha)"
        r"|请完成(?:安全|下列)?验证|подтвердите, что (?:вы не робот|запросы)",
    ),
    Obstacle.LOGIN: (
        r"(?:login|sign[- ]in|authentication) required",
        r"(?:log(?:ged)?|sign(?:ed)?) ?in to (?:continue|view|read|see|access)|请先?登录后(?:查看|继续|访问)",
    ),
    Obstacle.NOT_FOUND: (
        r"(?:oops|sorry)?\W*(?:error )?(?:404\W*(?:error)?\W*)?(?:(?:this |that )?page |file )?"
        r"(?:not found|(?:could not|cannot|can['’]t) be found|does(?: not|n['’]t) exist)|(?:error )?404(?: error)?"
        r"|(?:404\W*)?(?:页面(?:不存在|未找到)|找不到(?:该)?(?:页面|网页)|страница не найдена|seite nicht gefunden"
        r"|página no encontrada|page introuvable|ページが見つかりません)",
        r"page you(?: are|['’]re| were)? (?:looking for|requested)"
        r" (?:does(?: not|n['’]t) exist|(?:could not|cannot|was not)(?: be)? found)",
    ),
}
_SIGN_IN = re.compile(
    r"\b(?:log ?[io]n|sign[- ]?in|password|anmelden|connexion|iniciar sesión|вход|войти)\b|登录|登入|ログイン|로그인"
)
_TITLE_PARTS = re.compile(r"\s[-–—|·:]\s|[|_]")


# A bot check in any wording speaks of robots or people, of a test, and of what the visitor is to do or wait for.
_CHECK_THEMES = [
    re.compile(theme)
    for theme in (
        r"\b(?:ro)?bots?\b|\bhumans?\b|\bperson\b|automat|scraper|crawler|ddos|suspicious|unusual|captcha"
        r"|mensch|roboter|humain|humano|робот|человек|机器人|人机|真人|异常|频繁|ロボット|로봇",
        r"verif|vérif|\bcheck|\bprove|proof|challenge|puzzle|making sure|confirm|prüf|bestätig"
        r"|провер|подтверд|验证|驗證|確認|확인",
        r"your (?:browser|connection|request|network|ip)|you(?: are|['’]re) (?:not )?an? "
        r"|press (?:and|&) hold|to continue|redirected|ihre?n? (?:browser|verbindung)|dass sie|votre navigateur"
        r"|que vous|que (?:no )?eres|su navegador|ваш\w* браузер|что вы|继续访问|滑块|浏览器|ブラウザ|브라우저",
    )
]
_MAX_CHECK_WORDS = 300
_MAX_CHECK_LINKS = 6
_MIN_ENTRY_CHARS = 30
# A check tells its visitor what to do, where a glossary only describes it.
_ASKS_FOR_THE_TEST = re.compile(rf"(?:^|[.!?。]\s*|please )(?:{_SIGNS[Obstacle.BOT_CHECK][1]})")


def find_obstacle(tree: Tree, content_words: int) -> Obstacle | None:
    """A bot check is certain only on a bare page that asks for the test, or that has its title and next to no text."""
    has_themes = content_words <= _MAX_CHECK_WORDS and _has_check_themes(tree, content_words)
    if (named := _named_obstacle(tree, content_words)) is not Obstacle.BOT_CHECK:
        return named or (Obstacle.MAYBE_BOT_CHECK if has_themes else None)
    says_little = sum(len(block.text) for block in tree.blocks if not block.element.heading) < _MIN_ENTRY_CHARS
    asks = any(_ASKS_FOR_THE_TEST.search(block.text[:500].lower()) for block in tree.blocks[:100])
    return Obstacle.BOT_CHECK if _is_bare(tree) and (asks or says_little) else Obstacle.MAYBE_BOT_CHECK


def _named_obstacle(tree: Tree, content_words: int) -> Obstacle | None:
    if content_words > MAX_OBSTACLE_WORDS:
        return None
    blocks = [block for block in tree.blocks[:500] if not block.element.flags & (NAV | FOOTER | ASIDE | DIALOG)]
    headings = [block.text for block in blocks if block.element.heading == 1]
    names = [part.strip(" .…!?").lower() for name in (tree.title, *headings) for part in _TITLE_PARTS.split(name[:200])]
    text = " ".join(block.text[:500] for block in blocks if not block.element.flags & HEADER).lower()
    for obstacle, (name_sign, text_sign) in _SIGNS.items():
        if any(re.fullmatch(name_sign, name) for name in names):
            return obstacle
        if content_words <= MAX_OBSTACLE_WORDS // 2 and re.search(text_sign, text):
            return obstacle
    asks_password = tree.has_password_field and (
        any(map(_SIGN_IN.search, names)) or (len(text) < 200 and _SIGN_IN.search(text))
    )
    return Obstacle.LOGIN if asks_password else None


def _is_bare(tree: Tree) -> bool:
    """An article about bots has menus, a date or code."""
    links = {element.href for block in tree.blocks for _, element in block.runs if element.href}
    has_landmarks = any(block.element.flags & (NAV | ARTICLE | PRE) for block in tree.blocks)
    return len(links) <= _MAX_CHECK_LINKS and not tree.times and not has_landmarks


def _has_check_themes(tree: Tree, content_words: int) -> bool:
    """A longer check says what it is in its heading."""
    if not _is_bare(tree):
        return False
    heading = " ".join([tree.title, *(block.text for block in tree.blocks if block.element.heading)][:3]).lower()
    text = f"{heading} {' '.join(block.text[:1000] for block in tree.blocks[:100])}".lower()
    in_heading = sum(bool(theme.search(heading)) for theme in _CHECK_THEMES)
    needed = (
        0
        if content_words <= MAX_OBSTACLE_WORDS // 3
        else 1
        if content_words <= MAX_OBSTACLE_WORDS and tree.has_scripts
        else 2
    )
    return in_heading >= needed and all(theme.search(text) for theme in _CHECK_THEMES)
