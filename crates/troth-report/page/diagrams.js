// Requirements traced to their evidence, decision tables and flows.

/** @type {(rows: Row[]) => HTMLElement} */
function evidence(rows) {
  const supports = (rows[0].verification ?? []).filter(({ kind }) => kind !== "body");
  const leaves = [
    ...rows.map((row) => html("li", {}, html("span", { class: "node" }, targetOf(row), " ", badge(row)))),
    ...supports.map((by) => html("li", {}, html("span", { class: "node" }, `by ${by.kind} ${by.name ?? ""} `, badge(by)))),
  ];
  const check = html("span", { class: "node" }, html("small", {}, rows[0].kind), rows[0].name);
  return html("li", {}, check, html("ul", {}, ...leaves));
}

/**
 * A tree from a requirement, through its checks, to what each showed on each target.
 * @type {(requirement: Requirement, rowsById: Map<string, Row[]>) => HTMLElement}
 */
function trace(requirement, rowsById) {
  /** @type {(text: string) => HTMLElement} */
  const gap = (text) => html("li", {}, html("span", { class: "node gap" }, text));
  const checks = requirement.checks.map((id) => {
    const rows = rowsById.get(id);
    return rows ? evidence(rows) : gap(`${id} did not run`);
  });
  const title = html("small", {}, `${requirement.id} · ${requirement.strength}`);
  const root = html("span", { class: "node root" }, title, requirement.text, " ", badge(requirement));
  return html("div", { class: "trace wide" }, root, html("ul", {}, ...(checks.length ? checks : [gap("No check covers it")])));
}

/** @type {(decision: Decision, results: Results) => HTMLElement} */
function decisionTable({ name, file, inputs, rules }, { coverage }) {
  const lines = rules.map((rule) => {
    const isIdle = coverage?.rules.gaps.some((gap) => gap.file === file && gap.line === rule.line);
    const label = html("th", { scope: "row" }, rule.name, isIdle && html("small", { class: "gap" }, "no check reached it"));
    const when = rule.when ? html("code", {}, rule.when) : "otherwise";
    return html("tr", {}, label, html("td", {}, when), html("td", {}, html("code", {}, rule.then)));
  });
  const head = html("tr", {}, ...["Rule", "When", "Then"].map((title) => html("th", { scope: "col" }, title)));
  const caption = html("caption", {}, html("b", {}, name), ` (${inputs.join(", ")})`);
  return html("table", { class: "decision" }, caption, html("thead", {}, head), html("tbody", {}, ...lines));
}

/**
 * The states stand in a row, in the order in which they can be reached. Arrows that skip one arch over or under it.
 * @type {(flow: Flow) => HTMLElement}
 */
function flowDiagram({ name, states, starts, arrows }) {
  const order = new Set(starts);
  for (const state of order) for (const [from, to] of arrows) if (from === state) order.add(to);
  const row = [...new Set([...order, ...states.keys()])];
  const [width, gap, half] = [Math.max(...states.map((state) => state.length)) * 9 + 28, 48, 17];
  /** @type {(state: number) => number} */
  const middle = (state) => row.indexOf(state) * (width + gap) + width / 2 + 2;
  const leaps = arrows.map(([from, to]) => row.indexOf(to) - row.indexOf(from));
  /** @type {(leap: number) => number} */
  const rise = (leap) => (leap === 1 ? 0 : 20 + 14 * Math.abs(leap));
  const lines = arrows.map(([from, to], index) => {
    const [a, b, side] = [middle(from), middle(to), leaps[index] > 0 ? -1 : 1];
    const [edge, top, inward] = [side * half, side * (half + rise(leaps[index])), -side * 12];
    const arch = `M${a + inward} ${edge}C${a + inward} ${top} ${b - inward} ${top} ${b - inward} ${edge + side * 2}`;
    const d = leaps[index] === 1 ? `M${a + width / 2} 0H${b - width / 2 - 2}` : arch;
    return svg("path", { d, class: "arrow", "marker-end": "url(#tip)" });
  });
  const boxes = row.flatMap((state) => [
    svg("rect", { x: middle(state) - width / 2, y: -half, width, height: 2 * half, rx: half, class: starts.includes(state) ? "start" : "" }),
    svg("text", { x: middle(state), y: 5 }, states[state]),
  ]);
  const [above, below] = [leaps.filter((leap) => leap > 0), leaps.filter((leap) => leap <= 0)].map(
    (side) => half + 4 + Math.max(0, ...side.map(rise)),
  );
  const size = { width: row.length * (width + gap) - gap + 4, height: above + below };
  const tip = svg("marker", { id: "tip", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" }, svg("path", { d: "M0 0 8 4 0 8z" }));
  const told = arrows.map(([from, to]) => `${states[from]} to ${states[to]}`).join(", ");
  const picture = svg("svg", { ...size, viewBox: `0 ${-above} ${size.width} ${size.height}`, role: "img", "aria-label": told }, tip, ...lines, ...boxes);
  return html("figure", { class: "wide" }, html("figcaption", {}, html("b", {}, name)), picture);
}
