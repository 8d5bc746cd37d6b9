// One answer for a table's shape. fslib supplies the cut-offs, the thesis's tables, the rule of thumb and its tested range.
document.addEventListener("DOMContentLoaded", () => {
  for (const root of document.querySelectorAll(".guide")) {
    const { edges, published, method, exponent, tested } = JSON.parse(root.dataset.json);
    // A browser that refills a form says nothing, and the answer would go stale. So the form refills itself.
    root.innerHTML = `<form autocomplete="off">
      <label><span>Rows</span><input name="rows" type="number" min="1" value="2000" required></label>
      <label><span>Columns</span><input name="columns" type="number" min="1" value="50" required></label>
      <label><span>Classes</span><input name="classes" type="number" min="2" value="3" required></label>
      <label><span>Class balance</span><input name="balance" type="number" min="0" max="1" step="any" value="0.9" required></label>
      <label><span>Classifier</span><select name="classifier"></select></label>
      <p role="status"><strong></strong><br><small></small></p></form>`;
    const form = root.querySelector("form");
    const [answer, aside] = form.querySelectorAll("strong, small");
    form.classifier.append(...Object.keys(published).map((name) => new Option(name)));
    for (const [name, value] of Object.entries(history.state?.guide ?? {})) form[name].value = value;

    const shown = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });
    function advise() {
      if (!form.checkValidity()) {
        answer.textContent = "Give whole numbers of rows, columns and two or more classes, and a balance from 0 to 1.";
        aside.textContent = "";
        return;
      }
      const [rows, columns, classes, balance] = [...form.querySelectorAll("input")].map((input) => input.valueAsNumber);
      const shape = { rows, columns, classes, "rows for each column": rows / columns };
      const outside = Object.entries(tested).filter(([name, [least, most]]) => shape[name] < least || shape[name] > most);
      if (outside.length) {
        const ranges = outside.map(([name, [least, most]]) => `${shown(least)} to ${shown(most)} ${name}`);
        const today = Object.assign(document.createElement("a"), { href: "selection-today.html", text: "Selection today" });
        answer.textContent = "No table in our evidence is like this, so the rule of thumb is untested for it.";
        aside.replaceChildren(`Ours have ${ranges.join(", and ")}. See `, today, ", which includes far wider tables.");
        return;
      }
      const cell = [classes > 2, columns + 1 > edges.columns, rows > edges.instances, balance > edges.class_balance]
        .map(Number)
        .join("");
      answer.textContent = `As a rule of thumb, use ${method}, and keep ${Math.round(columns ** exponent)} of the ${columns} columns.`;
      const measure = Object.assign(document.createElement("a"), { href: "selection-today.html#the-answer", text: "measure the size with your model" });
      const printed = `For comparison, the thesis's table has ${published[form.classifier.value][cell]} in this cell, ${cell}.`;
      aside.replaceChildren("Our advice is to ", measure, `. ${printed}`);
    }
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = () => {
      history.replaceState({ guide: Object.fromEntries(new FormData(form)) }, "");
      advise();
    };
    advise();
  }
});
