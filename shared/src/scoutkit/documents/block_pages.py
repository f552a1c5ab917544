"""Recognises a page that stands in the way of the one asked for."""

import re

from scoutkit.documents.html.tree import ASIDE, DIALOG, FOOTER, HEADER, NAV, Tree
from scoutkit.documents.result import Obstacle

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


def find_obstacle(tree: Tree, content_words: int) -> Obstacle | None:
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
