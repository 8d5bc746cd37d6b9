// What a narrow screen needs: a cue where something scrolls, figures that enlarge, and a drawer that closes.
window.addEventListener("load", async () => {
  const cues = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const box = target.closest(SCROLLERS);
      const scrolls = box.scrollWidth > box.clientWidth + 1;
      if (scrolls) box.tabIndex = 0; // so that the keyboard can reach it
      if (scrolls === box.classList.contains("scrolls")) continue;
      box.classList.toggle("scrolls", scrolls);
      if (!scrolls) box.previousElementSibling.remove();
      else box.insertAdjacentHTML("beforebegin", '<div class="cue" aria-hidden="true">Scroll sideways for more →</div>');
    }
  });
  const SCROLLERS = ".scroll, .pst-scrollable-table-container, div.math, pre, .text_html:has(> div > .dataframe)";

  const viewer = document.body.appendChild(Object.assign(document.createElement("dialog"), { className: "enlarged" }));
  viewer.onclick = () => viewer.close();
  for (const image of document.querySelectorAll("figure.computed img")) {
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    button.onclick = () => {
      viewer.replaceChildren(Object.assign(document.createElement("button"), { textContent: "Close" }), image.cloneNode());
      viewer.showModal();
    };
    image.replaceWith(button);
    button.append(image, Object.assign(document.createElement("span"), { className: "cue", textContent: "Tap to enlarge" }));
  }

  // Docutils gives these a role that screen readers no longer take for an item of a list.
  document.querySelectorAll(".citation-list > .citation").forEach((entry) => (entry.role = "listitem"));

  // In the capture phase, so that the page is free to scroll when the link is followed.
  document.addEventListener("click", ({ target }) => target.closest("dialog a[href*='#']")?.closest("dialog").close(), true);

  await window.MathJax?.startup?.promise;
  for (const box of document.querySelectorAll(`article :is(${SCROLLERS})`)) cues.observe(box);
});
