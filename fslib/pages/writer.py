"""Fill a page's template. Every page has one layout and style, and carries its pictures inside it."""

from base64 import b64encode
from io import BytesIO
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib import rc_context
from matplotlib.figure import Figure

from fslib import __version__

# Without dates or random ids, the same results give the same file. Publishers refuse Type 3 fonts.
_SETTINGS: Any = {"svg.hashsalt": "", "pdf.fonttype": 42}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(template: str, **values: Any) -> bytes:
    """All that the template shows is escaped, so users' text stays text."""
    templates = Environment(loader=PackageLoader("fslib.pages", "."), autoescape=True)
    return templates.get_template(template).render(version=__version__, embedded=embedded, **values).encode()


def embedded(content: bytes, kind: str) -> str:
    """An address that holds the content itself."""
    return f"data:{kind};base64,{b64encode(content).decode()}"


def drawn(figure: Figure, form: str) -> bytes:
    """The figure as "svg" or "pdf"."""
    file = BytesIO()
    with rc_context(_SETTINGS):
        figure.savefig(file, format=form, metadata=_NO_DATE[form])
    return file.getvalue()
