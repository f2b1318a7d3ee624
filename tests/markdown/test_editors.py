"""Syntax from Obsidian, its plugins and Quartz."""

import pytest


@pytest.mark.parametrize("url", ["https://youtu.be/abc", "https://x.com/a/status/1", "https://example.org/a.mp4?t=1"])
def test_image_with_video_or_post_url_becomes_link(render, url):
    result = render(f"See ![]({url}) now.")
    assert result.html == f'<p>See <a href="{url}">{url}</a> now.</p>' and result.markdown == f"See [{url}]({url}) now."


def test_numeric_alt_text_sets_image_width(render):
    assert 'alt="" width="250"' in render("![250](https://example.org/a.png)").html
    assert "width" not in render("![1](https://example.org/a.png)").html


def test_code_fence_title_is_rendered(render):
    result = render('```py title="a/<b>.py" {1}\nx\n```')
    assert "<code>a/&lt;b&gt;.py</code>" in result.html and result.markdown == "`a/<b>.py`\n\n```py\nx\n```"


def test_background_color_is_preserved_and_background_url_removed(render):
    result = render('<mark style="background: #ADCCFFA6;">a</mark>')
    assert "background-color:#ADCCFFA6" in result.html and result.problems == []
    assert "url" not in render('<mark style="background: url(a.png)">a</mark>').html


@pytest.mark.parametrize("source", ["## Growth as n ^2", "So $$x=1$$^2", "Take [[1, 2]]^T"])
def test_exponent_is_not_a_block_id(render, source):
    assert source[-2:] in render(source).html


@pytest.mark.parametrize(
    ("source", "html", "markdown"),
    [
        ("选择**另存为…**选项", "选择<strong>另存为…</strong>选项", None),
        ("**注意：**abc", "<strong>注意：</strong>abc", None),
        (
            "は*「あ」*と***`x`***を",
            "は<em>「あ」</em>と<em><strong><code>x</code></strong></em>を",
            "</strong></em>を",
        ),
        ("**(가)**는", "<strong>(가)</strong>는", None),
        ("（**甲**）和**乙**。", "（<strong>甲</strong>）和<strong>乙</strong>。", "（**甲**）和**乙**。"),
        ("*甲（*乙*）丙*", "<em>甲（<em>乙</em>）丙</em>", "*甲（*乙*）丙*"),
        ("甲 ** 乙 ** 丙", "甲 ** 乙 ** 丙", None),
        ("é**(a)**b", "é**(a)**b", None),
    ],
)
def test_emphasis_next_to_cjk_text_needs_no_space(render, source, html, markdown):
    result = render(source)
    assert result.html == f"<p>{html}</p>" and result.markdown.endswith(markdown or html)


def test_bold_wikilink_closes_before_cjk_letter(render):
    assert render("**[[a]]**を").markdown == "<strong>[a](../a.md)</strong>を"
