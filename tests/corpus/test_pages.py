import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from triage.corpus.entries import read_entry, shipped_corpus

MARKUP = """</pre></script><img src=x onerror="document.title='ran'">]]>&x;\x1b[2J\x00"""
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    "--dump-dom",
]
# The page admits no script but its own, so it is driven from a page around it.
DRIVER = """<iframe src="out.html"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, seen = {};
  const visible = (selector) => [...page.querySelectorAll(selector)].filter((e) => e.offsetHeight);
  for (const [id, key, value] of [["text", "value", "CIRCULAR"], ["status", "value", "fixed"],
      ["kind", "value", "crash"], ["target", "value", "vulkan"], ["changed", "checked", true]]) {
    page.getElementById(id)[key] = value;
    page.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
    seen[id] = visible("tbody").map((row) => row.id.slice(5));
    page.forms[0].reset();
  }
  seen.closed = visible("pre").length;
  page.querySelector("#case-mended button").click();
  seen.open = visible("pre").map((e) => e.textContent).join();
  seen.images = page.images.length;
  seen.title = page.title;
  document.getElementById("seen").textContent = JSON.stringify(seen);
};
</script>"""


@pytest.fixture
def swept(cli, put, corpus, healthy):
    failure = replace(read_entry(shipped_corpus() / "empty-dot-fpe").record.failure, excerpt=MARKUP)
    mended = put("empty-dot-fpe", "mended", f"{healthy}// <b>", failure=failure, origins=(MARKUP,))
    (mended / "issue.md").write_text(MARKUP)
    put("torch-circular-pad", "a\"><i>&'\x1b")
    put("vulkan-unsigned-compare", "gpu")
    return cli("corpus", "run", "--corpus", corpus, "--html", "out.html", "--junit", "out.xml")


def test_a_strangers_text_stays_text(swept, tmp_path):
    page = (tmp_path / "out.html").read_text()
    assert not re.search(r"<img|<b>|<i>|\x1b|\x00", page)
    assert "&lt;img src=x" in page
    assert not re.search(r'(src|href)="[^#]', page)
    cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    assert [case.get("name") for case in cases] == ["a\"><i>&'\ufffd", "gpu", "mended"]
    assert "\x1b" not in swept.stdout + swept.stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_filters_and_opens_cases_in_a_browser(swept, tmp_path):
    (tmp_path / "driver.html").write_text(DRIVER)
    argv = ["chromium", *FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    argv += ["--no-sandbox"] if os.geteuid() == 0 else []
    argv.append((tmp_path / "driver.html").as_uri())
    dom = subprocess.run(argv, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.S)[1]))
    assert [name[0] for name in seen["text"]] == ["a"]
    assert seen["status"] == seen["kind"] == seen["changed"] == ["mended"]
    assert seen["target"] == ["gpu"]
    assert (seen["closed"], seen["images"], seen["title"]) == (0, 0, "bugs: known IREE failures")
    assert all(text in seen["open"] for text in ("// <b>", "<img src=x", "summarizeDispatchRegion"))
