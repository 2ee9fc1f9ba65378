// Builds elements. Every string goes in as text, never as markup.

/** Each outcome from worst to best, with what it means. */
const OUTCOMES = new Map([
  ["failed", "It ran and did not hold."],
  ["blocked", "It could not run."],
  ["inconclusive", "It ran and showed nothing."],
  ["stale", "Its evidence is from before a change."],
  ["unverified", "Nothing checks it."],
  ["assumed", "It was approved, or reported from elsewhere."],
  ["tested", "It held on every case that was tried."],
  ["proved", "It holds for every input, in the spec's own model."],
  ["not applicable", "It does not concern this target."],
]);

/** @type {(verdict: Verdict) => string} */
function outcome({ status, basis }) {
  if (status === "PASS") return basis ?? "assumed";
  return status === "FAIL" ? "failed" : status.toLowerCase().replace("_", " ");
}

const RANKS = new Map([...OUTCOMES.keys()].map((name, index) => [name, index]));

/** @type {(verdict: Verdict) => number} */
const rank = (verdict) => RANKS.get(outcome(verdict)) ?? 0;

/** @type {<E extends Element>(element: E, attributes: Record<string, string | number>, children: Child[]) => E} */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Record<string, string | number>, ...children: Child[]) => HTMLElementTagNameMap[K]} */
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(verdict: Verdict) => HTMLElement} */
function badge(verdict) {
  const name = outcome(verdict);
  return html("span", { class: "badge", "data-outcome": name, title: OUTCOMES.get(name) ?? "" }, name);
}

/** @type {(title: string, hint: string, ...children: Child[]) => HTMLElement} */
const section = (title, hint, ...children) =>
  html("section", { id: title.toLowerCase() }, html("h2", {}, title), html("p", { class: "hint" }, hint), ...children);

/**
 * Fills `into` with the first items, and gives a button that adds more.
 * @type {<T>(into: HTMLElement, items: T[], size: number, show: (item: T) => Node) => HTMLElement}
 */
function paged(into, items, size, show) {
  let shown = 0;
  const button = html("button", { class: "more" });
  button.onclick = () => {
    into.append(...items.slice(shown, (shown += size)).map(show));
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
  };
  button.click();
  return button;
}
