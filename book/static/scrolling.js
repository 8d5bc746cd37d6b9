// Whatever scrolls sideways must be reachable from the keyboard.
window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  for (const box of document.querySelectorAll("div.math, div.math > *, span.math, pre, .output.stream")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
});
