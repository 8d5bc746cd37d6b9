// One answer for a table's shape. fslib supplies the cut-offs, the thesis's tables and the advice.
document.addEventListener("DOMContentLoaded", () => {
  for (const root of document.querySelectorAll(".guide")) {
    const { edges, published, method, exponent } = JSON.parse(root.dataset.json);
    root.innerHTML = `<form>
      <label><span>Rows</span><input name="rows" type="number" min="1" value="2000" required></label>
      <label><span>Columns</span><input name="columns" type="number" min="1" value="50" required></label>
      <label><span>Classes</span><input name="classes" type="number" min="2" value="3" required></label>
      <label><span>Class balance</span><input name="balance" type="number" min="0" max="1" step="any" value="0.9" required></label>
      <label><span>Classifier</span><select name="classifier"></select></label>
      <p role="status"><strong></strong><br><small></small></p></form>`;
    const form = root.querySelector("form");
    form.classifier.append(...Object.keys(published).map((name) => new Option(name)));
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = () => {
      const [answer, aside] = form.querySelectorAll("strong, small");
      const [rows, columns, classes, balance] = [...form.querySelectorAll("input")].map((each) => each.valueAsNumber);
      if (!form.checkValidity()) {
        answer.textContent = "Give whole numbers of rows, columns and two or more classes, and a balance from 0 to 1.";
        aside.textContent = "";
        return;
      }
      const cell = [classes > 2, columns + 1 > edges.columns, rows > edges.instances, balance > edges.class_balance]
        .map(Number)
        .join("");
      answer.textContent = `Use ${method}, and keep ${Math.round(columns ** exponent)} of the ${columns} columns.`;
      aside.textContent = `For comparison, the thesis's table has ${published[form.classifier.value][cell]} in this cell, ${cell}.`;
    };
    form.oninput();
  }
});
