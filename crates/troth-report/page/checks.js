// The tables of claims and checks by target.

/** @type {(row: Row) => string} */
const targetOf = (row) => (row.origin === "emitted" || row.origin === "fed" ? `${row.target} (${row.origin})` : row.target);

/** @type {(value: number | null) => string} */
const figure = (value) => value?.toLocaleString("en", { maximumSignificantDigits: 3 }) ?? "no number";

/** @type {(usage: Usage) => string} */
const spending = ({ calls, replayed, cost }) =>
  `Calls to a language model: ${calls}, of which ${replayed} replayed. Cost: ${cost === null ? "unknown" : `$${figure(cost)}`}.`;

/** @type {(metric: Metric) => HTMLElement} */
function measurement({ name, bar, value, met, interval, worst }) {
  const spread = interval ? ` (95% interval ${interval.map(figure).join(" to ")})` : "";
  const result = met === null ? "" : met ? ", which is met" : ", which is not met";
  const rows = worst.map((it) => `line ${it.line}: ${figure(it.value)} for ${JSON.stringify(it.row)}`);
  return html(
    "div",
    { class: "metric" },
    html("p", {}, html("b", {}, `${name}: ${figure(value)}`), spread, bar ? `. The bar is ${bar}${result}.` : ""),
    rows.length > 0 && html("pre", {}, rows.join("\n")),
  );
}

/** @type {(row: Row) => HTMLElement} */
function explanation(row) {
  const cases = row.status === "PASS" && row.cases > 1 ? ` on ${row.cases.toLocaleString("en")} cases` : "";
  const notes = [
    ...(row.notes ?? []),
    ...(row.assumes ?? []).map((assumption) => `It assumes: ${assumption}`),
    ...(row.judgements ?? []).slice(0, 10).map((it) => `The judge, on “${it.criterion}”: ${it.explanation}`),
    ...(row.usage ? [spending(row.usage)] : []),
  ];
  return html(
    "div",
    { class: "explanation" },
    html("p", {}, badge(row), `${cases} in ${targetOf(row)}`),
    row.message && html("pre", {}, row.message),
    row.input && html("pre", { class: "input" }, row.input.join("\n")),
    ...(row.metrics ?? []).map(measurement),
    ...notes.map((note) => html("p", { class: "hint" }, note)),
    row.repeat && html("p", { class: "hint" }, "To see it again: ", html("code", {}, row.repeat)),
    ...(row.also ?? []).map(explanation),
  );
}

/** @type {(rows: Row[], targets: string[]) => Node} */
function checkLines(rows, targets) {
  const [{ kind, name, file, line }] = rows;
  const toggle = html("button", { class: "name", "aria-expanded": "false" }, kind === "never" ? `never: ${name}` : name);
  const details = html("td", { colspan: targets.length + 1 });
  const below = html("tr", { class: "details", hidden: "" }, details);
  toggle.onclick = () => {
    below.hidden = !below.hidden;
    toggle.ariaExpanded = String(!below.hidden);
    const red = rows.filter((row) => row.status !== "PASS");
    details.replaceChildren(...(red.length ? red : rows).map(explanation));
  };
  if (rows.some((row) => row.status === "FAIL" || row.metrics)) toggle.click();
  const cells = targets.map((target) => html("td", {}, ...rows.filter((row) => targetOf(row) === target).map(badge)));
  const label = html("th", { scope: "row" }, toggle, html("small", {}, `${kind} · ${file}:${line}`));
  return html("tbody", {}, html("tr", {}, label, ...cells), below);
}

/**
 * A line for each check, worst first, and a column for each target.
 * @type {(rows: Row[], label: string) => HTMLElement}
 */
function matrix(rows, label) {
  const targets = [...new Set([...rows.filter((row) => row.origin === "model"), ...rows].map(targetOf))];
  const checks = [...Map.groupBy(rows, (row) => `${row.file}\n${row.id}`).values()]
    .map((own) => ({
      own,
      worst: Math.min(...own.map(rank)),
      words: `${own[0].name} ${own[0].id} ${own[0].file} ${own[0].kind} ${own.map(outcome).join(" ")}`.toLowerCase(),
    }))
    .sort((a, b) => a.worst - b.worst);
  const filter = html("input", { type: "search", placeholder: "Filter by name, file or outcome", "aria-label": `Filter ${label}` });
  const holder = html("div", { class: "wide" });
  const show = () => {
    const wanted = checks.filter(({ words }) => words.includes(filter.value.toLowerCase()));
    const head = html("tr", {}, html("th"), ...targets.map((target) => html("th", { scope: "col" }, target)));
    const table = html("table", { class: "matrix" }, html("thead", {}, head));
    holder.replaceChildren(table, paged(table, wanted, 100, ({ own }) => checkLines(own, targets)));
  };
  filter.oninput = show;
  show();
  return html("div", {}, checks.length > 10 && filter, holder);
}
