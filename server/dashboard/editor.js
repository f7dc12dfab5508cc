// A text box with line numbers, which can also hold a model in place of text.
import { button, fill, h } from "./dom.js";
import { compact } from "./format.js";
import { placeOf } from "./place.js";

const EXCERPT_CHARS = 60;

/** @param {() => void} onEdit */
export function makeEditor(onEdit) {
  const area = h("textarea", {
    name: "design",
    ariaLabel: "Design",
    spellcheck: false,
    wrap: "off",
    autocapitalize: "off",
    placeholder: "Paste a graph, SC text, a sweep or a v++ config,\nor drop an ONNX file here.",
  });
  const gutter = h("pre", { className: "gutter", ariaHidden: "true" });
  const attachment = h("div", "empty");
  const element = h("div", "editor");
  /** @type {File | undefined} */
  let model;

  /** Only the numbers in view are written, since a graph with weights may have a million lines. */
  function numberLines() {
    const height = lineHeight(),
      first = Math.floor(area.scrollTop / height);
    gutter.textContent = Array.from({ length: 100 }, (_, i) => first + i + 1).join("\n");
    gutter.scrollTop = area.scrollTop - first * height;
  }
  const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight) || 1;

  /** @param {import("./design.js").Design} design */
  function set(design) {
    model = design.model;
    area.value = design.text;
    area.scrollTop = 0;
    fill(
      attachment,
      model && [
        h("p", "", h("code", "", model.name), `, an ONNX model of ${compact(model.size)}B`),
        button("Remove", () => {
          set({ text: "" });
          area.focus();
          onEdit();
        }),
      ],
    );
    fill(element, model ? attachment : [gutter, area]);
    numberLines();
  }

  /**
   * Selects the problem's place, and returns an excerpt that marks it.
   * @param {Problem} problem
   */
  function reveal(problem) {
    const text = area.value,
      place = placeOf(text, problem);
    if (!place || model) return undefined;
    const { start, end, line } = place;
    area.focus({ preventScroll: true });
    area.setSelectionRange(start, end);
    area.scrollTop = (line - 1) * lineHeight() - area.clientHeight / 2;
    const before = text
      .slice(Math.max(0, start - EXCERPT_CHARS), start)
      .split("\n")
      .pop();
    const [marked] = text.slice(start, Math.min(end, start + EXCERPT_CHARS)).split("\n");
    const [after] = text
      .slice(start + marked.length, start + marked.length + EXCERPT_CHARS)
      .split("\n");
    return [
      h("p", "hint", `Line ${line}`, problem.pointer && `, at ${problem.pointer}`),
      h("pre", "excerpt", before?.trimStart(), h("mark", "", marked || " "), after),
    ];
  }

  area.onscroll = numberLines;
  area.oninput = onEdit;
  return { element, set, reveal, get: () => ({ text: area.value, model }) };
}
