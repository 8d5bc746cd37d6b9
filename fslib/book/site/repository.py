"""Where readers of the site can get its sources."""

import os
import re
import subprocess
from html import escape
from pathlib import Path

# An address over HTTP or SSH. Any user name or token before the host is left out.
_REMOTE = re.compile(r"(?:(?:https?|ssh)://(?:[^/]*@)?|[\w-]+@)([\w.-]+\.[a-z]+)[:/]([\w./~-]+?)(?:\.git)?/?")


def address(root: Path) -> str | None:
    """FSLIB_REPOSITORY, or else the web address of the checkout's origin."""
    remote = os.environ.get("FSLIB_REPOSITORY", "")
    if not remote and (root / ".git").exists():
        asked = ["git", "-C", str(root), "remote", "get-url", "origin"]
        remote = subprocess.run(asked, capture_output=True, text=True, check=False).stdout.strip()
    found = _REMOTE.fullmatch(remote)
    return found and f"https://{found[1]}/{found[2]}"


def how_to_get(url: str | None) -> str:
    if not url:
        return "<p>Get a copy of the book's repository from whoever published this site, and go into it.</p>"
    return (
        f'<p>The book and the library share <a href="{escape(url)}">one repository</a>. Copy it with '
        f"<code>git clone {escape(url)}</code>, and go into it.</p>"
    )
