// Files to save. They go through fetch, since a plain link cannot carry the token.
import { call } from "./api.js";
import { button, h } from "./dom.js";
import { attempt } from "./failure.js";

/** @param {string} name @param {Blob} blob */
export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} label @param {string} url @param {string} name */
export const downloadButton = (label, url, name) =>
  button(`↓ ${label}`, () => attempt(async () => save(name, await (await call(url)).blob())));
