// Puts the page together.

/** @type {[Head, Results]} */
const [head, results] = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {() => HTMLElement} */
function header() {
  const counts = Map.groupBy(results.checks, outcome);
  const tiles = [...OUTCOMES].filter(([name]) => counts.has(name)).map(([name, meaning]) => {
    const count = html("b", {}, `${counts.get(name)?.length.toLocaleString("en")} ${name}`);
    return html("li", { "data-outcome": name }, count, html("small", {}, meaning));
  });
  const { mutation, coverage } = results;
  const scores = [
    typeof mutation?.score === "number" && `The checks notice ${mutation.score}% of the mistakes that were planted in the spec.`,
    typeof coverage?.overall === "number" && `They cover ${coverage.overall}% of what the specs say.`,
    !!results.usage?.calls && spending(results.usage),
    !head.specs && "The specs have changed or are not here, so only the results are shown.",
  ];
  const problems = results.diagnostics.map(({ severity, file, line, message }) =>
    html("pre", {}, `${severity}: ${file ? `${file}:${line ?? 1}: ` : ""}${message}`),
  );
  const tone = !head.isClean ? "failed" : counts.has("unverified") ? "unverified" : "tested";
  return html(
    "header",
    {},
    html("p", { class: "hint" }, "Troth report"),
    html("h1", { "data-outcome": tone }, head.verdict),
    ...(head.specs?.goals ?? []).map((goal) => html("p", { class: "goal" }, goal)),
    html("ul", { class: "tiles" }, ...tiles),
    ...[...scores, ...(results.notes ?? [])].map((remark) => remark && html("p", {}, remark)),
    ...head.objections.map((objection) => html("pre", {}, objection)),
    ...problems.slice(0, 100),
  );
}

/** @type {<T>(title: string, hint: string, items: T[] | undefined, show: (item: T) => Node) => Child} */
function listing(title, hint, items, show) {
  const holder = html("div");
  return !!items?.length && section(title, hint, holder, paged(holder, items, 20, show));
}

/** @type {() => Child[]} */
function sections() {
  const { specs } = head;
  const { claims, others } = Object.groupBy(results.checks, ({ kind }) =>
    ["guarantee", "never", "scenario"].includes(kind) ? "claims" : "others",
  );
  const rowsById = Map.groupBy(results.checks, ({ id }) => id);
  const shading = results.coverage || results.mutation ? "Green ran, red never ran, and amber could be wrong without any check noticing." : "";
  return [
    claims && section("Claims", "What the specs promise. The model is the spec's own logic, and each other column is code.", matrix(claims, "claims")),
    listing("Requirements", "Each leads to the checks that cover it, and on to what they showed.", specs?.requirements, (it) => trace(it, rowsById)),
    others && section("Checks", "Examples, properties, and comparisons of the code with the model. Choose one for its details.", matrix(others, "checks")),
    listing("Decisions", "The first rule that applies gives the result.", specs?.decisions, (it) => decisionTable(it, results)),
    listing("Flows", "A record begins in a filled state, and moves only along the arrows.", specs?.flows, flowDiagram),
    listing("Source", shading, specs?.files, (file) => sourceView(file, results, specs?.files.length === 1)),
  ];
}

const parts = sections().filter((part) => part instanceof HTMLElement);
const links = parts.map((part) => html("a", { href: `#${part.id}` }, part.firstChild?.textContent ?? ""));
document.body.append(header(), html("nav", {}, ...links), html("main", {}, ...parts));
