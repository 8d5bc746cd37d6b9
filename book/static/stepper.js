// Guess a greedy method's next pick. fslib computes every pick and term; this only shows them.
document.addEventListener("DOMContentLoaded", () => {
  const make = (tag, ...children) => {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  };
  const button = (text, onclick) => Object.assign(make("button", text), { onclick });
  const menu = (names) => make("select", ...names.map((name) => make("option", name)));
  const row = (tag, cells) => make("tr", ...cells.map((cell) => make(tag, cell)));
  const grid = (head, rows) =>
    Object.assign(make("div", make("table", row("th", head), ...rows.map((cells) => row("td", cells)))), {
      className: "scroll",
      tabIndex: 0,
    });

  for (const root of document.querySelectorAll(".stepper")) {
    const data = JSON.parse(root.dataset.json);
    const tables = menu(Object.keys(data));
    const methods = menu(Object.keys(data[tables.value].methods));
    const [shown, play] = [make("div"), make("div")];
    play.setAttribute("aria-live", "polite");
    root.replaceChildren(make("label", "Table ", tables), make("label", "Method ", methods), shown, play);
    const steps = () => data[tables.value].methods[methods.value];
    const focus = () => play.querySelector("button").focus({ preventScroll: true });

    const ask = (at) => {
      const picked = steps().slice(0, at).map((step) => step.pick).join(", ") || "nothing";
      const guesses = steps()[at].index.map((name) => button(name, () => reveal(at, name)));
      play.replaceChildren(make("p", `Picked so far: ${picked}. What comes next?`), ...guesses);
    };
    const reveal = (at, guess) => {
      const { pick, index, columns, data: terms } = steps()[at];
      const score = (name) => terms[index.indexOf(name)].at(-1);
      const verdict = guess === pick ? "Right." : score(guess) === score(pick) ? "That ties for best." : "No.";
      const next = (at + 1) % steps().length;
      play.replaceChildren(
        make("p", `${verdict} ${methods.value} picks ${pick}.`),
        grid(["X", ...columns], index.map((name, i) => [name, ...terms[i].map((term) => term.toFixed(3))])),
        button(next ? "Next pick" : "Start again", () => (ask(next), focus())),
      );
      focus();
    };
    tables.onchange = methods.onchange = () => {
      shown.replaceChildren(grid(data[tables.value].table.columns, data[tables.value].table.data));
      ask(0);
    };
    tables.onchange();
  }
});
