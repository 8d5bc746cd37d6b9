"""The built book, and a browser that visits it under a sub-path."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from fslib.book.site.build import Request
from fslib.book.site.extension import run_jupyter_book
from fslib.sources import ROOT


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """FSLIB_SITE names a site that is built already."""
    built = os.environ.get("FSLIB_SITE")
    if built:
        return Path(built).resolve()
    out = tmp_path_factory.mktemp("book")
    run_jupyter_book(ROOT, Request(out))
    return out / "html"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, site):
    """Open a page. Afterwards, there must have been no script error, failed request or outside request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    base, problems, context = f"http://127.0.0.1:{server.server_port}/{site.name}/", [], browser.new_context()
    context.route(
        lambda url: not url.startswith(base),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("response", lambda response: response.status < 400 or problems.append(response.url))

    def open_page(name, width=1280, scheme="light"):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto(base + name)
        page.evaluate("window.MathJax?.startup?.promise")
        # The theme fades from light to dark as it loads, and halfway there nothing has contrast.
        page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
        return page

    yield open_page
    context.close()
    server.shutdown()
    server.server_close()
    assert not problems
