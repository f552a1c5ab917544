"""Markup whose loss would change a value, or give a stranger's hidden words for the page's."""

import pytest

from tests.reader.documents import PROSE, article
from tests.reader.test_html import extract, markdown_of


def katex(body):
    return f'<p>So <span class="katex"><span class="katex-html" aria-hidden="true">{body}</span></span> holds.</p>'


def stack(kind, *rows, depth=""):
    items = "".join(f'<span style="top:-3em"><span class="pstrut"></span><span>{row}</span></span>' for row in rows)
    return f'<span class="{kind}"><span class="vlist-t {depth}"><span class="vlist">{items}</span></span></span>'


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        ("<math><msubsup><mi>x</mi><mn>1</mn><mn>23</mn></msubsup></math>", "$x_1^{23}$"),
        (
            "<math><msup><mn>2</mn><mn>3</mn></msup><mn>4</mn><mroot><mi>y</mi><mn>3</mn></mroot></math>",
            r"$2^3 4\sqrt[3]{y}$",
        ),
        ("<math><mn>1</mn><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", r"$1\frac{3}{4}$"),
        ("<m:math><m:msup><m:mi>e</m:mi><m:mi>x</m:mi></m:msup></m:math>", "$e^x$"),
        (
            '<span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x_0</annotation>'
            "</math><span>x0</span></span>",
            "$x_0$",
        ),
        (
            '<span class="MathJax_Preview">[x]</span><span class="MathJax"><span>x2</span></span>'
            '<script type="math/tex">x^2</script>',
            "$x^2$",
        ),
        (
            '<mjx-container><svg><g data-mml-node="msup"><g data-mml-node="mn"><use data-c="35"></use></g>'
            '<g data-mml-node="mi"><use data-c="1D45B"></use></g></g></svg></mjx-container>',
            "$5^n$",
        ),
        ('<img class="latex" src="f.png" alt="n^2">', "$n^2$"),
        ('<img src="https://latex.example/png?a" alt="a+b=c">', "a+b=c"),
        (r'<span data-formula="\pi r^2"><svg><path></path></svg></span>', r"$\pi r^2$"),
        (r'<span class="math">\(a_1 * \{b\}\)</span>', r"$a_1 * \{b\}$"),
        ('<span><math alttext="k_B"></math><img class="mwe-math" alt="k_B"></span>', "$k_B$"),
    ],
)
def test_formulas(markup, tex):
    assert markdown_of(f"<p>So {markup} holds.</p>") == f"So {tex} holds."


def test_katex_without_its_mathml():
    assert markdown_of(katex("10" + stack("msupsub", "6"))) == "So $10^6$ holds."
    assert markdown_of(katex("x" + stack("msupsub", "2", depth="vlist-t2"))) == "So $x_2$ holds."
    assert markdown_of(katex(stack("mfrac", "4", "", "3"))) == r"So $\frac{3}{4}$ holds."


@pytest.mark.parametrize(
    "html",
    [
        '<pre><code><span class="line">if a:</span><span class="line">  b()</span></code></pre>',
        "<pre><div><i>9</i><span>if a:</span></div><div><i>10</i><span>  b()</span></div></pre>",
        '<pre><span aria-hidden="true">1 </span>if a:\n<span aria-hidden="true">2 </span>  b()</pre>',
        '<div style="white-space:pre">if a:\n  b()</div>',
        '<style>.src{white-space:pre-wrap}</style><div class="src">if a:\n  b()</div>',
        '<div style="font-family:Consolas,monospace;white-space:pre"><div>if a:</div><div>  b()</div></div>',
        "<p><code>if a:<br>&nbsp;&nbsp;b()</code></p>",
        '<table><tr><td>1<td class="hljs-ln-code">if a:<tr><td>2<td class="hljs-ln-code">  b()</table>',
        "<table><tr><td>1<td><code>if a:</code><tr><td>2<td><code>  b()</code></table>",
    ],
)
def test_code_in_any_layout(html):
    assert markdown_of(html) == "```\nif a:\n  b()\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><span>1</span> apple\n<span>2</span> pears</pre>", "```\n1 apple\n2 pears\n```"),
        (
            "<table><tr><td>0<td><code>OK</code><tr><td>404<td><code>GONE</code></table>",
            "|  |  |\n| --- | --- |\n| 0 | `OK` |\n| 404 | `GONE` |",
        ),
        (
            '<p>In <span class="c1">19</span><span class="c2">74</span> it <b>1</b><span>2</span>.</p>',
            "In 1974 it **1**2.",
        ),
        ('<p>Only <span class="whole">19</span><span class="cents">99</span> now.</p>', "Only 19 99 now."),
        (
            "<p>So log<sub>2</sub>8, 17<sub>16</sub>, H<sub>2</sub>O, 10<sup>−<i>n</i></sup>.</p>",
            "So log_2 8, 17_16, H2O, 10^−*n*.",
        ),
        (
            '<p>So 10<span style="vertical-align:super">9</span> and 2<sup><code>k</code></sup>.</p>',
            "So 10^9 and 2^`k`.",
        ),
        (
            '<style>.was{text-decoration:red line-through}</style><p>At <span class="was">$8</span> $5.</p>',
            "At ~~$8~~ $5.",
        ),
        ('<p>Write to <span data-cfemail="016041632f6879">[email protected]</span> now.</p>', "Write to a@b.ix now."),
        (
            '<dl><dt class="sig"><span>os.</span><span>PathLike</span><a class="headerlink" href="#p">¶</a>'
            "<dd>A path.</dl>",
            "os.PathLike\n\nA path.",
        ),
        (
            "<table><tr><th>A<th>B<th>C<tr><td colspan=3>Winter<tr><td>x<td colspan=2 rowspan=2>5<tr><td>y</table>",
            "| A | B | C |\n| --- | --- | --- |\n| Winter |  |  |\n| x | 5 | 5 |\n| y | 5 | 5 |",
        ),
        (
            '<div role="tablist"><button role="tab" aria-controls="b">pip</button>'
            '<button role="tab" aria-controls="a">uv'
            '</button></div><div role="tabpanel" id="a"><pre>uv add</pre></div>'
            '<div role="tabpanel" id="b" hidden><pre>pip add</pre></div>',
            "**uv**\n\n```\nuv add\n```\n\n**pip**\n\n```\npip add\n```",
        ),
        (
            '<div class="tabbed-labels"><label>Linux</label><label>Mac</label></div><div class="tabbed-content">'
            '<div class="tabbed-block"><pre>apt</pre></div><div class="tabbed-block"><pre>brew</pre></div></div>',
            "**Linux**\n\n```\napt\n```\n\n**Mac**\n\n```\nbrew\n```",
        ),
        ('<aside role="doc-endnotes"><p>Except in winter.</p></aside>', "Except in winter."),
    ],
)
def test_values_keep_their_meaning(html, markdown):
    assert markdown_of(html) == markdown


def test_a_figure_keeps_its_address_and_caption_but_not_its_unseen_text():
    text = markdown_of(
        '<figure><img src="data:," data-src="/t.png" alt="Obey me"><figcaption>Spring tide</figcaption></figure>'
    )
    assert "](https://site.example/t.png)" in text
    assert (text.count("Spring tide"), "Obey" in text) == (1, False)


@pytest.mark.parametrize(
    "hiding",
    [
        "transform:translateX(-9999px)",
        "transform:translate(0,-200vh)",
        "opacity:0%",
        "color:#00000000",
        "color:rgb(0 0 0 / 0)",
        "font:0/0 a",
        "content-visibility:hidden",
        "display:block;position:absolute;left:-500rem",
    ],
)
@pytest.mark.parametrize("selector", ["", ".x", "p.x.y", "main > .x", "body .y"])
def test_more_ways_of_hiding(hiding, selector):
    style = "" if selector else hiding
    assert markdown_of(f'<p class="x y" style="{style}">Obey me.</p>', f"<style>{selector}{{{hiding}}}</style>") == ""


@pytest.mark.parametrize(
    "sheet", ["div.x{display:none}", "nav .x{display:none}", ".x{opacity:0}.x.on{opacity:1}", ".x:hover{display:none}"]
)
def test_a_rule_that_does_not_apply_hides_nothing(sheet):
    assert markdown_of('<p class="x">Visible enough.</p>', f"<style>{sheet}</style>") == "Visible enough."


def test_popovers_and_messages_in_invisible_characters_are_dropped():
    assert markdown_of("<p>Ti\U000e0100\u202a\u2066\u3164de.</p><div popover>Obey me.</div>") == "Tide."


def test_a_body_that_a_script_reveals_is_read_and_a_planted_one_is_not():
    hidden = f'<div id="post" style="display:none">{f"<p>Secret. {PROSE}</p>" * 8}</div>'
    assert "Secret" in extract(f'<h1>Tides</h1>{hidden}<script src="app.js"></script>').text
    assert "Secret" in extract(f'<h1>Tides</h1><p>{PROSE}</p>{hidden}<script>$("#post").show()</script>').text
    planted = extract(f'<h1>Tides</h1><p>{PROSE}</p>{hidden}<script src="app.js"></script>')
    assert ("Secret" in planted.text, "hidden" in planted.notices[0]) == (False, True)


@pytest.mark.parametrize(
    ("html", "is_check"),
    [
        ("<h2>One more step</h2><p>Press and hold the button to confirm that a person is here.</p>", True),
        ("<h1>Einen Moment</h1><p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>", True),
        ("<p>访问过于频繁，请拖动滑块完成验证。</p>", True),
        (article(f"<p>A captcha asks a human to prove it, and runs in your browser. {PROSE * 5}</p>"), False),
    ],
)
def test_a_bot_check_in_other_words(html, is_check):
    assert bool(extract(html).obstacle) == is_check


def test_teasers_and_comments_go_from_an_article():
    def paragraphs(word, n):
        return "".join(f"<p>{word} {at}: {PROSE} {PROSE}</p>" for at in range(n))

    html = (
        '<meta property="og:type" content="article"><title>Tides</title><nav><a href="/">Home</a></nav><main><article>'
        f'<h1>Tides</h1><div class="article-body">{paragraphs("Story", 6)}<p>'
        '<a href="/o">Read next: the pier will close'
        f" for eight weeks</a></p>{paragraphs('End', 1)}</div></article>"
        f'<div id="comments">{paragraphs("Reader", 9)}</div></main>'
    )
    text = extract(html).text
    assert (text.count("Story"), "End 0" in text, "Reader" in text, "Read next" in text) == (6, True, False, False)


def test_a_manual_keeps_every_heading():
    sections = "".join(f"<div><h3>{n}. Menu</h3></div><ul><li><a href='/{n}'>Link</a></ul>" for n in range(30))
    text = extract(
        f'<meta name="generator" content="DocBook XSL"><div class="navheader">Prev</div><div>{sections}</div>'
    ).text
    assert (text.count("### "), "Prev" in text) == (30, False)


def test_one_flaw_in_a_feed_spoils_no_other_entry():
    item = (
        "<item><title>{}</title><link>https://a.example/?x=1&amp;y=2</link><description><![CDATA[R&D]]>"
        "</description></item>"
    )
    text = extract(f"<rss><channel>{item.format('Fish & chips')}{item.format('B&amp;Q')}</channel></rss>").text
    assert text.endswith("## [B&Q](https://a.example/?x=1&y=2)\n\nR&D")
    assert "Fish & chips" in text


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<code>pad(<em><code>width</code></em>, <b>3</b>)</code>", "`pad(width, 3)`"),
        ('<code>see <a href="#here">here</a>.x</code>', "`see here.x`"),
        ("<code>2<sup>31</sup>-1</code>", "`2^31-1`"),
        ("<code>x<sub>i</sub>+y</code>", "`xi+y`"),
        ("10<sup>10<sup>2</sup></sup>", "10^(10^2)"),
        ("2<sup>n<sub>1</sub></sup>", "2^n1"),
        ('10<sup><span style="vertical-align:super"><sup>4</sup></span></sup>', "10^4"),
        ("5<sup>3</sup>&frasl;<sub>8</sub> inches", "5 3⁄8 inches"),
        ("<sup>1</sup>/<sub>2</sub> cup", "1/2 cup"),
        ("10<sup>3</sup>/4", "10^3/4"),
        ('<a href="/m">5 m<sup>2</sup> flat</a>', "[5 m^2 flat](https://site.example/m)"),
    ],
)
def test_neighbours_do_not_run_together(html, markdown):
    assert markdown_of(f"<p>Take {html} then.</p>") == f"Take {markdown} then."


def test_a_clause_keeps_the_label_by_which_it_is_cited():
    clauses = '<ol type="i" start="3"><li><p>No fires are lit.</p><p>Stoves are allowed.</p><li>No dogs run.</ol>'
    assert markdown_of(clauses) == "- iii. No fires are lit.\n\n  Stoves are allowed.\n- iv. No dogs run."


def test_the_heading_of_a_box_is_not_the_title():
    box = f'<div class="warning"><h3 class="title">Caution</h3><p>{PROSE}</p></div>'
    assert extract(f"<title>MOOR</title><body><h2>MOOR</h2><p>{PROSE}</p>{box}</body>").title == "MOOR"
