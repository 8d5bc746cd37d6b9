// The address holds the choice. The menus, the chart and the tables are drawn from it.
(async () => {
  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };
  const FILTERS = ["task", "dataset", "classifier"]; // in the order of a case's key
  const OWN = "own";
  const MOST_LINES = 9; // of more methods, the chart begins with the best few
  const FEW_LINES = 5;
  const runs = new Map(RESULTS.runs);
  const menus = Object.fromEntries(
    ["run", "task", "classifier", "dataset"].map((name) => [name, make("select", { name, autocomplete: "off" })]),
  );
  const picker = make("fieldset");
  const chart = make("div", { className: "chart" });
  const status = make("p", { role: "status" });
  const equalSizes = make("div", { className: "scroll equal-sizes", tabIndex: 0 });
  const ownSizes = make("div", { className: "scroll own-sizes", tabIndex: 0 });
  const labelled = Object.entries(menus).map(([name, menu]) => make("label", {}, make("span", {}, name), menu));
  document.querySelector(".explorer").replaceChildren(...labelled, picker, chart, status, equalSizes, ownSizes);

  const known = (values) => values.filter((value) => value !== null);
  const mean = (values) => (known(values).length ? known(values).reduce((a, b) => a + b) / known(values).length : null);
  const median = (values) => {
    const sorted = known(values).sort((a, b) => a - b);
    return mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
  };
  const rounded = (value) => Math.round(100 * value) / 100;
  const signed = (value) => (value === null ? "–" : (rounded(value) > 0 ? "+" : "") + rounded(value).toFixed(2));
  const offer = (menu, options, wanted) => {
    menu.replaceChildren(...options.map(([value, text]) => make("option", { value }, text)));
    menu.value = options.some(([value]) => value === wanted) ? wanted : options[0][0];
    return menu.value;
  };

  // Each menu offers only what the ones before it leave.
  function chosenCases(wanted) {
    const run = runs.get(offer(menus.run, [...runs.keys()].map((name) => [name, name]), wanted.get("run")));
    let cases = run.cases.index.map((key, at) => ({ key, gains: run.cases.data[at], kept: run.kept[at] }));
    for (const name of ["task", "classifier", "dataset"]) {
      const of = ({ key }) => key[FILTERS.indexOf(name)];
      const options = [...new Set(cases.map(of))].map((value) => [value, run.labels[name]?.[value] ?? value]);
      options.sort((a, b) => a[1].localeCompare(b[1]));
      const chosen = offer(menus[name], [["", "all"], ...options], wanted.get(name));
      cases = cases.filter((found) => !chosen || of(found) === chosen);
    }
    return [run, cases];
  }

  // As in the chapters: a dataset counts by its mean, and a family of related datasets by theirs.
  function byFamily(run, cases, valuesOf) {
    const families = {};
    for (const found of cases) {
      const dataset = found.key[FILTERS.indexOf("dataset")];
      const family = (families[run.families[dataset]] ??= {});
      (family[dataset] ??= []).push(...valuesOf(found));
    }
    return Object.values(families).map((family) => mean(Object.values(family).map(mean)));
  }

  function summaries(run, cases, sizes) {
    return run.methods.map((method, m) => {
      const at = (some) => ({ gains }) => some.map((size) => gains[m * run.sizes.length + run.sizes.indexOf(size)]);
      const own = run.sizes.includes(OWN) ? byFamily(run, cases, at([OWN])) : [];
      const equal = byFamily(run, cases, at(sizes));
      return {
        method,
        equal: { mean: mean(equal), median: median(equal) },
        own: { mean: mean(own), median: median(own) },
        gains: sizes.map((size) => mean(byFamily(run, cases, at([size])))),
        kept: median(byFamily(run, cases, ({ kept }) => [kept[m]])),
      };
    });
  }

  // Ranked together, whoever kept most columns would lead.
  const ranked = (rows, board) => rows.filter((row) => row[board].mean !== null).sort((a, b) => b[board].mean - a[board].mean);

  function tabulate(box, rows, board, caption, headers, cellsOf) {
    const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    const means = ranked(rows, board).map((row) => rounded(row[board].mean));
    const lines = ranked(rows, board).map((row, at) => {
      const isTied = means.indexOf(means[at]) !== means.lastIndexOf(means[at]);
      const place = `${means.indexOf(means[at]) + 1}${isTied ? " (tie)" : ""}`;
      return line("td", [place, row.method, signed(row[board].mean), signed(row[board].median), ...cellsOf(row)]);
    });
    const head = make("thead", {}, line("th", ["rank", "method", "mean", "median", ...headers]));
    box.hidden = !lines.length;
    box.replaceChildren(make("table", {}, make("caption", {}, caption), head, make("tbody", {}, ...lines)));
  }

  function pickedLines(rows, wanted) {
    const names = ranked(rows, "equal").map((row) => row.method);
    const asked = names.filter((name) => wanted.getAll("line").includes(name));
    const usual = names.length > MOST_LINES ? names.slice(0, FEW_LINES) : names;
    const picked = asked.length || wanted.has("line", "") ? asked : usual;
    const boxes = names.map((name) => {
      const box = make("input", { type: "checkbox", value: name, checked: picked.includes(name), autocomplete: "off" });
      return make("label", {}, box, name);
    });
    picker.replaceChildren(make("legend", {}, "lines to draw"), ...boxes);
    return picked;
  }

  const { view } = await vegaEmbed(chart, RESULTS.chart, { actions: false, renderer: "svg" });
  view.addEventListener("click", (_, item) => {
    if (item?.mark.marktype !== "symbol" || !("gain" in item.datum)) return;
    const { size, gain } = item.datum;
    const here = view.data("gains").filter((mark) => mark.size === size && rounded(mark.gain) === rounded(gain));
    status.textContent = `${here.map((mark) => mark.method).join(", ")} at ${size}: ${signed(gain)} points.`;
  });
  function draw(wanted) {
    const [run, cases] = chosenCases(wanted);
    const sizes = run.sizes.filter((size) => size !== OWN);
    const rows = summaries(run, cases, sizes);
    tabulate(equalSizes, rows, "equal", "At equal sizes", sizes, (row) => row.gains.map(signed));
    tabulate(ownSizes, rows, "own", "At each method’s own size", ["columns kept"], (row) => [`${row.kept.toFixed(0)}%`]);
    const picked = pickedLines(rows, wanted);
    const drawn = rows.filter((row) => picked.includes(row.method));
    const marks = drawn.flatMap(({ method, gains }) => gains.map((gain, s) => ({ method, gain, size: sizes[s] })));
    picker.style.display = chart.style.display = sizes.length ? "" : "none"; // own sizes alone make no line
    status.textContent = sizes.length ? `${run.about} Tap a mark for its value.` : run.about;
    view.signal("shown", picked).data("gains", marks.filter(({ gain }) => gain !== null)).resize().runAsync();
  }

  function redraw(lines) {
    const chosen = () => {
      const filters = Object.values(menus).filter((menu) => menu.value).map((menu) => [menu.name, menu.value]);
      return new URLSearchParams([...filters, ...lines.map((name) => ["line", name])]);
    };
    draw(chosen());
    history.replaceState(null, "", `?${chosen()}`); // the menus may have fallen back to "all"
  }
  const linesAsked = () => new URLSearchParams(location.search).getAll("line");
  for (const menu of Object.values(menus)) menu.onchange = () => redraw(menu === menus.run ? [] : linesAsked());
  picker.onchange = ({ target }) => {
    const checked = [...picker.querySelectorAll(":checked")].map((box) => box.value);
    redraw(checked.length ? checked : [""]);
    [...picker.elements].find((box) => box.value === target.value).focus();
  };

  const recolour = () => view.signal("colours", RESULTS.colours[document.documentElement.dataset.theme] ?? RESULTS.colours.light);
  new MutationObserver(() => recolour().runAsync()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  recolour();
  draw(new URLSearchParams(location.search));
})();
