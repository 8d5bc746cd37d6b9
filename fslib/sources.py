"""Where the book's sources and recorded runs are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# An editable install also carries a copy, which goes stale, so the checkout comes first.
_IN_CHECKOUT = (PACKAGE.parent / "_toc.yml").exists()

ROOT = PACKAGE.parent if _IN_CHECKOUT else PACKAGE / "_sources"
BOOK = ROOT / "book"
RUNS = BOOK / "runs"
