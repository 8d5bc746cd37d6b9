// A search result leads to the section that says most about the words, and they are marked there.
document.addEventListener("DOMContentLoaded", () => {
  const STORED = "sphinx_highlight_terms"; // where Sphinx keeps the last query
  const wordsOf = (query) => (query ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const ownText = (section) =>
    [...section.children]
      .filter((child) => child.tagName !== "SECTION")
      .map((child) => child.textContent)
      .join(" ")
      .replace(/\s+/g, " ");

  Search.makeSearchSummary = (html, stems, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    page.querySelectorAll("style, script, .headerlink, .label, .parameters, .cell_input, .download, [data-json]").forEach((node) => node.remove());
    page.querySelectorAll(".math").forEach((node) => node.replaceWith("…"));
    page.querySelectorAll("dt, dd, th, td").forEach((node) => node.append(" "));
    const typed = wordsOf(localStorage.getItem(STORED));
    const words = typed.some((word) => page.textContent.toLowerCase().includes(word)) ? typed : [...stems];
    const weight = (section) =>
      words.reduce((sum, word) => sum + Math.sqrt(ownText(section).toLowerCase().split(word).length - 1), 0);
    const named = anchor && page.querySelector(`[id="${anchor.slice(1)}"]`);
    const section = named
      ? named.closest("section")
      : [...page.querySelectorAll("section")].reduce((best, each) => (weight(each) > weight(best) ? each : best));

    const text = ownText(section);
    const found = words.map((word) => text.toLowerCase().indexOf(word)).find((at) => at >= 0) ?? 0;
    const start = found > 100 ? text.indexOf(" ", found - 100) : 0;
    const summary = Object.assign(document.createElement("p"), { className: "context" });
    summary.textContent = `${start ? "…" : ""}${text.slice(start, start + 240)}…`;
    queueMicrotask(() => {
      const link = summary.parentNode.querySelector("a"); // Sphinx has attached the summary by now
      link.search = new URLSearchParams({ mark: words.join(" ") });
      link.hash = anchor || section.id;
      if (!named && section.parentNode !== page) link.append(` > ${section.querySelector("h2, h3").textContent}`);
    });
    return summary;
  };

  if (location.pathname.endsWith("/search.html")) return;
  // From a disk there are no summaries, and so only the stored query.
  const stored = location.protocol === "file:" ? localStorage.getItem(STORED) : null;
  const words = wordsOf(new URLSearchParams(location.search).get("mark") ?? stored);
  localStorage.removeItem(STORED);
  if (!words.length) return;
  const article = document.querySelector("article");
  article.querySelectorAll(".math, style").forEach((node) => node.classList.add("nohighlight"));
  words.forEach((word) => _highlightText(article, word, "highlighted"));
  const target = document.getElementById(location.hash.slice(1)) ?? article;
  const mark = target.querySelector(".highlighted") ?? target;
  if (mark.closest("details")) mark.closest("details").open = true;
  window.addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    mark.scrollIntoView({ block: "center", behavior: "instant" });
  });
});
