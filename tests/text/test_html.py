from goldcase.text.html import html_to_text
from tests.fuzzing import HTML, damaged, survives


def test_html_keeps_quotes_and_link_targets():
    markup = '<p>See <a href="https://example.org/x">this</a></p><blockquote>Old<br>text<blockquote>Older</blockquote></blockquote>'
    assert html_to_text(markup) == "See this <https://example.org/x>\n\n> Old\n> text\n>\n>> Older"


def test_damaged_html(tmp_path):
    def convert(path):
        html_to_text(path.read_text(errors="replace")).encode()

    survives(convert, tmp_path / "m.html", lambda chance: damaged(HTML, chance))
