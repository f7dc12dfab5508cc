// Builds elements. A string only ever becomes a text node, so no name can turn into markup.

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of flatten(children)) fragment.append(child);
  parent.replaceChildren(fragment);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  fill(element, children);
  return element;
}

/** @param {string} href @param {Child[]} children */
export const link = (href, ...children) => h("a", { href }, children);

/** @param {Child} label @param {() => unknown} onclick */
export const button = (label, onclick) => h("button", { type: "button", onclick }, label);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", "field", h("span", "", label), control);

/**
 * A value that is not among the choices becomes one, so that a link's filter always shows.
 * @param {string} name
 * @param {string[][]} choices Each a value and, if it differs, its label.
 * @param {string} value
 */
export function select(name, choices, value) {
  const all = choices.some(([known]) => known === value) ? choices : [...choices, [value]];
  return h(
    "select",
    { name },
    all.map(([own, label]) => h("option", { value: own, selected: own === value }, label ?? own)),
  );
}

/**
 * Its content is made when it is first opened.
 * @param {string} summary
 * @param {() => Child} content
 */
export function disclosure(summary, content) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(h("div", {}, content())), { once: true });
  return details;
}
