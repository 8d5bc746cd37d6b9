"""Where the book's sources and recorded runs are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# An editable install also carries a copy, which goes stale, so the checkout comes first.
_IN_CHECKOUT = (_PACKAGE.parent / "_toc.yml").exists()

ROOT = _PACKAGE.parent if _IN_CHECKOUT else _PACKAGE / "_sources"
BOOK = ROOT / "book"
RUNS = BOOK / "runs"
