// Light and dark. The style sheet holds both, and `color-scheme` picks one.
import { h } from "./dom.js";

const KEY = "qord-theme";

/** @type {Map<string, string>} */
const resolved = new Map();

/**
 * A colour of the style sheet as it is now, for a canvas.
 * @param {string} name
 */
export function colour(name) {
  if (!resolved.has(name)) {
    const probe = document.body.appendChild(h("span"));
    probe.style.color = `var(--${name})`;
    resolved.set(name, getComputedStyle(probe).color);
    probe.remove();
  }
  return resolved.get(name);
}

/** @param {() => void} onChange */
export function startTheme(onChange) {
  const picker = /** @type {HTMLSelectElement} */ (document.getElementById("theme"));
  function apply() {
    document.documentElement.style.colorScheme = picker.value;
    resolved.clear();
    onChange();
  }
  picker.value = localStorage.getItem(KEY) ?? picker.value;
  picker.onchange = () => {
    localStorage.setItem(KEY, picker.value);
    apply();
  };
  matchMedia("(prefers-color-scheme: dark)").onchange = apply;
  apply();
}
