// The lines behind an anchor.

import { data, fill, h, here, parseAnchor, place, written } from "./dom.js";

/** @param {import("./dom.js").Anchor} at */
function forgeLink(at) {
  const path = [data.forge.prefix, at.file].filter(Boolean).join("/").split("/").map(encodeURIComponent).join("/");
  const href = `${data.forge.base}${path}${data.forge.line}${at.line}`;
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, `Open at ${new URL(href).host}`);
}

/**
 * The page holds only the lines near its anchors.
 * @param {import("./dom.js").Anchor} at
 * @param {number} context
 */
export function excerpt(at, context) {
  /** @type {[number, string][]} */
  const runs = Object.hasOwn(data.source, at.file) ? data.source[at.file] : [];
  const [first, text] = runs.findLast(([start]) => start <= at.line) ?? [0, ""];
  const last = at.end_line ?? at.line;
  const lines = text.split("\n").map((text, offset) => ({ text, line: first + offset }));
  const shown = lines.filter(({ line }) => line >= at.line - context && line <= last + context);
  if (!shown.some(({ line }) => line === at.line)) return null;
  const indent = Math.min(...shown.filter((row) => row.text).map((row) => row.text.search(/\S/)));
  const rows = shown.map(({ text, line }) => h(`span.${line >= at.line && line <= last ? "marked" : ""}`, { "data-line": line }, text.slice(indent), "\n"));
  return h("pre.lines", { tabindex: 0 }, rows);
}

/** @type {HTMLDialogElement} */
export const viewer = h("dialog", {
  "aria-label": "Source",
  onclose: () => place().params.src && location.replace(here({ src: undefined })),
  onclick: (/** @type {MouseEvent} */ event) => event.target === viewer && viewer.close(),
});

/** @param {string | undefined} src */
export function showSource(src) {
  const at = src && parseAnchor(src);
  if (!at) return viewer.close();
  const close = h("button", { onclick: () => viewer.close() }, "Close");
  const lines = excerpt(at, 12) ?? h("p.quiet", {}, "This page does not hold these lines. The next `coderec full` adds those of a new claim.");
  fill(viewer, h("div", {}, h("header", {}, h("code", {}, written(at)), data.forge && forgeLink(at), close), lines));
  if (!viewer.open) viewer.showModal();
  close.focus();
}
