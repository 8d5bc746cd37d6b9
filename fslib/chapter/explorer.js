// The address holds the choice. The menus, the chart and the table are drawn from it.
(async () => {
  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };
  const FILTERS = ["task", "dataset", "classifier"]; // in the order of a case's key
  const runs = new Map(RESULTS.runs);
  const menus = Object.fromEntries(
    ["run", "task", "classifier", "dataset"].map((name) => [name, make("select", { name, autocomplete: "off" })]),
  );
  const [chart, status] = [make("div", { className: "chart" }), make("p", { role: "status" })];
  const ranking = make("div", { className: "scroll", tabIndex: 0 });
  const labelled = Object.entries(menus).map(([name, menu]) => make("label", {}, make("span", {}, name), menu));
  document.querySelector(".explorer").replaceChildren(...labelled, chart, status, ranking);

  const mean = (values) => {
    const known = values.filter((value) => value !== null);
    return known.length ? known.reduce((sum, value) => sum + value) / known.length : null;
  };
  const rounded = (value) => Math.round(100 * value) / 100;
  const signed = (value) => (value === null ? "–" : (rounded(value) > 0 ? "+" : "") + rounded(value).toFixed(2));
  const offer = (menu, options, wanted) => {
    menu.replaceChildren(...options.map(([value, text]) => make("option", { value }, text)));
    menu.value = options.some(([value]) => value === wanted) ? wanted : options[0][0];
    return menu.value;
  };

  // Each menu offers only what the ones before it leave.
  function choose(wanted) {
    const run = runs.get(offer(menus.run, [...runs.keys()].map((name) => [name, name]), wanted.get("run")));
    let cases = run.cases.index.map((key, at) => ({ key, gains: run.cases.data[at] }));
    for (const name of ["task", "classifier", "dataset"]) {
      const of = (each) => each.key[FILTERS.indexOf(name)];
      const options = [...new Set(cases.map(of))].map((value) => [value, run.labels[name]?.[value] ?? value]);
      options.sort((a, b) => a[1].localeCompare(b[1]));
      const chosen = offer(menus[name], [["", "all"], ...options], wanted.get(name));
      cases = cases.filter((each) => !chosen || of(each) === chosen);
    }
    const rows = run.methods.map((method, m) => {
      const gains = run.sizes.map((_, s) => mean(cases.map((each) => each.gains[m * run.sizes.length + s])));
      // At their own sizes, whoever kept most would lead.
      return { method, gains, mean: mean(gains.filter((_, s) => run.sizes[s] !== "own")) ?? mean(gains) };
    });
    return [run, rows.filter((row) => row.mean !== null)];
  }

  function rank(run, rows) {
    const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    const lines = rows.toSorted((a, b) => b.mean - a.mean).map((row) => {
      const ahead = rows.filter((other) => rounded(other.mean) > rounded(row.mean)).length;
      const tied = rows.some((other) => other !== row && rounded(other.mean) === rounded(row.mean));
      return line("td", [`${ahead + 1}${tied ? " (tie)" : ""}`, row.method, ...[row.mean, ...row.gains].map(signed)]);
    });
    const head = make("thead", {}, line("th", ["rank", "method", "mean", ...run.sizes]));
    ranking.replaceChildren(make("table", {}, head, make("tbody", {}, ...lines)));
  }

  const { view } = await vegaEmbed(chart, RESULTS.chart, { actions: false, renderer: "svg" });
  view.addEventListener("click", (_, item) => {
    if (item?.mark.marktype !== "symbol" || !("gain" in item.datum)) return;
    const { size, gain } = item.datum;
    const here = view.data("gains").filter((each) => each.size === size && rounded(each.gain) === rounded(gain));
    status.textContent = `${here.map((each) => each.method).join(", ")} at ${size}: ${signed(gain)} points.`;
  });
  function draw(wanted) {
    const [run, rows] = choose(wanted);
    const marks = rows.flatMap(({ method, gains }) =>
      gains.map((gain, s) => ({ method, gain, size: run.sizes[s] })).filter(({ gain }) => gain !== null),
    );
    status.textContent = `${run.about} Tap a mark for its value.`;
    rank(run, rows);
    view.signal("shown", run.methods).data("gains", marks).resize().runAsync();
  }
  const chosen = () =>
    new URLSearchParams(Object.values(menus).filter((menu) => menu.value).map((menu) => [menu.name, menu.value]));
  for (const menu of Object.values(menus)) {
    menu.onchange = () => {
      draw(chosen());
      if (location.protocol !== "data:") history.replaceState(null, "", `?${chosen()}`);
    };
  }
  draw(new URLSearchParams(location.search));
})();
