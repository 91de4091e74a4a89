"""HTML in which every piece of text is escaped unless it was built here."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #bbb; margin-top: 2rem; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: .6rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem; text-align: right; overflow-wrap: normal; }
td { white-space: nowrap; }
th:first-child, td:first-child { text-align: left; white-space: normal; }
thead { border-block: 1px solid #444; }
tbody { border-bottom: 1px solid #444; }
tbody tr:nth-child(even) { background: #f4f4f4; }
img { max-width: 100%; }
figure { margin: 1rem 0; }
figcaption, .note { font-size: .9em; color: #444; }
.note { border-left: 3px solid #D55E00; padding-left: .6rem; margin: .3rem 0; }
pre { white-space: pre-wrap; background: #f4f4f4; padding: .6rem; }
nav a { margin-right: .8rem; }
@media print {
  body { font-size: 10pt; margin: 0; max-width: none; }
  nav, .rotatable { display: none; }
  .table { overflow: visible; }
  td { white-space: normal; }
  tr, figure { break-inside: avoid; }
  h2, h3 { break-after: avoid; }
  section.marker { break-inside: avoid; }
  section.marker img { max-height: 14cm; }
}
"""


class Markup(str):
    """Text that is HTML already."""


def tag(name: str, /, *children: object, **attributes: str) -> Markup:
    """Return an element; a trailing underscore in an attribute's name is dropped."""
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    inside = "".join(
        c if isinstance(c, Markup) else escape(str(c)) for c in children if c is not None
    )
    return Markup(
        f"<{name}{listed}>" + ("" if name in ("img", "meta", "link") else f"{inside}</{name}>")
    )


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Return a table."""
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="table")


def notes(texts: Iterable[str]) -> Markup:
    """Return cautions, set off from the text."""
    return Markup("".join(tag("p", text, class_="note") for text in texts))


def figure(svg: bytes, caption: str) -> Markup:
    """Return a picture held inside the page."""
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return tag("figure", tag("img", src=source, alt=caption), tag("figcaption", caption))


def page(title: str, *body: object) -> str:
    """Return a whole page that needs no other file."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", title),
        tag("style", Markup(_STYLE)),
    )
    return (
        "<!doctype html>\n"
        + tag("html", head, tag("body", tag("h1", title), *body), lang="en")
        + "\n"
    )
