// Finds a problem's place in the text that was sent.

/** @typedef {{start: number, end: number}} Span */

/**
 * Columns count characters, and a string's indices count UTF-16 units.
 * @param {string} text
 * @param {number} line From 1.
 * @param {number} column From 1.
 * @returns {Span}
 */
function spanAt(text, line, column) {
  let start = 0;
  for (let passed = 1; passed < line && text.includes("\n", start); passed++)
    start = text.indexOf("\n", start) + 1;
  /** @param {number} at */
  const after = (at) => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
  for (let passed = 1; passed < column && start < text.length && text[start] !== "\n"; passed++)
    start = after(start);
  return { start, end: after(start) };
}

/**
 * The first token of the value that the pointer names, with its key; or of the nearest ancestor
 * that is there. JSON.parse keeps no places, so this goes through the tokens.
 * @param {string} text Valid JSON.
 * @param {string} pointer
 * @returns {Span | undefined}
 */
function spanOfPointer(text, pointer) {
  const wanted = pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  /** @type {(string | number)[]} */
  const path = [];
  /** @type {Span | undefined} */
  let found;
  let foundDepth = 0,
    previous = "",
    keyStart = 0;
  for (const { 0: token, index } of text.matchAll(
    /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}:,]|[^\s[\]{}:,]+/g,
  )) {
    const last = path.length - 1,
      step = path[last];
    if (token === "]" || token === "}") {
      path.pop();
    } else if (token === ",") {
      if (typeof step === "number") path[last] = step + 1;
    } else if (typeof step === "string" && (previous === "{" || previous === ",")) {
      path[last] = JSON.parse(token);
      keyStart = index;
    } else if (token !== ":") {
      if (path.length === foundDepth + 1 && path.every((each, i) => String(each) === wanted[i])) {
        found = { start: typeof step === "string" ? keyStart : index, end: index + token.length };
        if (++foundDepth === wanted.length) break;
      }
      if (token === "[" || token === "{") path.push(token === "[" ? 0 : "");
    }
    previous = token;
  }
  return found;
}

/**
 * @param {string} text
 * @param {Problem} problem
 * @returns {Span & {line: number} | undefined}
 */
export function placeOf(text, { line, column = 1, pointer }) {
  const span = line
    ? spanAt(text, line, column)
    : pointer && /^\s*\{/.test(text) && spanOfPointer(text, pointer);
  return span ? { ...span, line: text.slice(0, span.start).split("\n").length } : undefined;
}
