// The product's files by their size, coloured by churn or by findings.

import { counted, crumbs, data, h, number, to } from "./dom.js";

/** @typedef {{ path: string, name: string, children: Map<string, Folder>, file?: any[], lines: number }} Folder */

const HEADER = 19;

/** @param {string} dir */
function folders(dir) {
  /** @type {Folder} */
  const top = { path: dir, name: dir, children: new Map(), lines: 0 };
  for (const file of data.files.filter((/** @type {any[]} */ it) => it[2] && (!dir || it[0].startsWith(`${dir}/`)))) {
    let at = top;
    for (const name of file[0].slice(dir && dir.length + 1).split("/")) {
      const next = at.children.get(name) ?? { path: at.path ? `${at.path}/${name}` : name, name, children: new Map(), lines: 0 };
      at.children.set(name, next);
      next.lines += file[2];
      at = next;
    }
    at.file = file;
  }
  return top;
}

/**
 * A folder whose only content is one folder is one with it.
 * @param {Folder} folder
 * @returns {Folder}
 */
function collapsed(folder) {
  const [only] = folder.children.values();
  return folder.children.size === 1 && !only.file ? collapsed({ ...only, name: `${folder.name}/${only.name}` }) : folder;
}

/** @param {Record<string, string>} params */
export function treemapView({ dir = "", by }) {
  const hasHistory = data.files.some((/** @type {any[]} */ it) => it[3]);
  const measure = by === "findings" || !hasHistory ? "findings" : "churn";
  const [column, noun] = measure === "churn" ? [3, "commit"] : [4, "finding"];
  const [width, height] = [Math.max(300, Math.min(1400, innerWidth - (innerWidth > 800 ? 270 : 32))), Math.max(420, innerHeight - 250)];
  const root = d3.hierarchy(collapsed(folders(dir)), (/** @type {Folder} */ it) => [...it.children.values()].map(collapsed));
  root.sum((/** @type {Folder} */ it) => (it.file ? it.lines : 0)).sort((/** @type {any} */ a, /** @type {any} */ b) => b.value - a.value);
  const isLabelled = (/** @type {any} */ it) => it.depth > 0 && it.depth < 3 && it.x1 - it.x0 > 70 && it.y1 - it.y0 > 56;
  d3.treemap().size([width, height]).paddingInner(1).paddingOuter((/** @type {any} */ it) => (isLabelled(it) ? 3 : 0)).paddingTop((/** @type {any} */ it) => (isLabelled(it) ? HEADER : 0))(root);
  const most = root.leaves().reduce((/** @type {number} */ max, /** @type {any} */ it) => Math.max(max, it.data.file?.[column] ?? 0), 1);
  const percent = (/** @type {number} */ share) => `${share * 100}%`;
  const cells = root.descendants().slice(1).filter((/** @type {any} */ it) => (it.children ? isLabelled(it) : it.x1 - it.x0 > 1 && it.y1 - it.y0 > 1)).map((/** @type {any} */ it) => {
    const style = { left: percent(it.x0 / width), top: percent(it.y0 / height), width: percent((it.x1 - it.x0) / width), height: percent((it.y1 - it.y0) / height) };
    const { path, name, file, lines } = it.data;
    if (!file) return h("a.folder", { style, href: to("treemap", { dir: path, by }), title: `${path}: ${counted(lines, "line")}` }, name);
    const [heat, fits] = [file[column] && Math.max(1, Math.ceil(5 * Math.sqrt(file[column] / most))), it.x1 - it.x0 > 46 && it.y1 - it.y0 > 18];
    const title = `${path}: ${counted(lines, "line")}, ${counted(file[3], "commit")}, ${counted(file[4], "finding")}`;
    return h("a.file", { style, title, href: to(file[4] ? "findings" : "symbols", { q: path }), "data-heat": heat, "aria-label": title, tabindex: fits ? 0 : -1 }, fits && name);
  });
  const names = dir.split("/").filter(Boolean);
  const path = [data.name, ...names].map((name, at) => /** @type {[string, string]} */ ([name, to("treemap", { dir: names.slice(0, at).join("/"), by })]));
  const choices = (hasHistory ? ["churn", "findings"] : ["findings"]).map((it) => h("a.button", { href: to("treemap", { dir, by: it }), "aria-current": it === measure && "true", "data-key": it }, `By ${it}`));
  const scale = h("span.scale", {}, "0", [0, 1, 2, 3, 4, 5].map((it) => h("i", { "data-heat": it })), `${number(most)} ${noun}${most === 1 ? "" : "s"}`);
  return [h("h1", {}, "Treemap"), crumbs(path), h("div.tools", {}, choices, scale, h("span.quiet", {}, "The area of a file is its lines.")), h("div.treemap", { style: { height: `${height}px` } }, cells)];
}
