// A spec's text, shaded by what the checks ran and missed.

/** @type {(name: string, text: string, results: Results) => HTMLElement} */
function shadedLines(name, text, { coverage, mutation }) {
  const counts = coverage?.files.find(({ file }) => file === name)?.lines ?? {};
  const branches = (coverage?.branches.gaps ?? []).map((gap) => ({ ...gap, remark: `Never seen: ${gap.name}` }));
  const survivors = (mutation?.mutants ?? [])
    .filter(({ status }) => status === "survived")
    .map((it) => ({ ...it, remark: `No check notices ${it.replacement ? `“${it.replacement}” in place of` : "the loss of"} “${it.original}”` }));
  const remarks = Map.groupBy([...branches, ...survivors].filter(({ file }) => file === name), ({ line }) => line);
  const holder = html("div", { class: "source wide" });
  const more = paged(holder, [...text.trimEnd().split(/\r?\n/).entries()], 1000, ([index, code]) => {
    const own = remarks.get(index + 1) ?? [];
    const shade = counts[index + 1] === 0 ? "missed" : own.length ? "weak" : counts[index + 1] ? "ran" : "";
    const line = html("code", { class: shade, "data-line": index + 1 }, code);
    return html("div", {}, line, ...own.map(({ remark }) => html("p", { class: "remark" }, remark)));
  });
  return html("div", {}, holder, more);
}

/**
 * Its lines are made when it is first opened.
 * @type {(file: Specs["files"][number], results: Results, isOpen: boolean) => HTMLElement}
 */
function sourceView({ name, text }, results, isOpen) {
  const view = html("details", {}, html("summary", {}, name));
  view.addEventListener("toggle", () => view.append(shadedLines(name, text, results)), { once: true });
  view.open = isOpen;
  return view;
}
