// The product's files by their size, coloured by churn or by findings.

import { counted, crumbs, data, h, number, to } from "./dom.js";

/** @typedef {{ path: string, name: string, children: Map<string, Folder>, file?: any[], lines: number }} Folder */

const HEADER = 19;

/** @param {string} dir */
function folders(dir) {
  /** @type {Folder} */
  const top = { path: dir, name: dir, children: new Map(), lines: 0 };
  for (const file of data.files.filter((/** @type {any[]} */ row) => row[2] && (!dir || row[0].startsWith(`${dir}/`)))) {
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
  const hasHistory = data.files.some((/** @type {any[]} */ file) => file[3]);
  const measure = by === "findings" || !hasHistory ? "findings" : "churn";
  const [column, noun] = measure === "churn" ? [3, "commit"] : [4, "finding"];
  const width = Math.max(300, Math.min(1400, innerWidth - (innerWidth > 800 ? 270 : 32)));
  const height = Math.max(420, innerHeight - 250);
  const root = d3.hierarchy(collapsed(folders(dir)), (/** @type {Folder} */ folder) => [...folder.children.values()].map(collapsed));
  root.sum((/** @type {Folder} */ folder) => (folder.file ? folder.lines : 0)).sort((/** @type {any} */ a, /** @type {any} */ b) => b.value - a.value);
  const isLabelled = (/** @type {any} */ node) => node.depth > 0 && node.depth < 3 && node.x1 - node.x0 > 70 && node.y1 - node.y0 > 56;
  d3.treemap().size([width, height]).paddingInner(1).paddingOuter((/** @type {any} */ node) => (isLabelled(node) ? 3 : 0)).paddingTop((/** @type {any} */ node) => (isLabelled(node) ? HEADER : 0))(root);
  const most = root.leaves().reduce((/** @type {number} */ max, /** @type {any} */ node) => Math.max(max, node.data.file?.[column] ?? 0), 1);
  const percent = (/** @type {number} */ share) => `${share * 100}%`;
  const cells = root.descendants().slice(1).filter((/** @type {any} */ node) => (node.children ? isLabelled(node) : node.x1 - node.x0 > 1 && node.y1 - node.y0 > 1)).map((/** @type {any} */ node) => {
    const style = { left: percent(node.x0 / width), top: percent(node.y0 / height), width: percent((node.x1 - node.x0) / width), height: percent((node.y1 - node.y0) / height) };
    const { path, name, file, lines } = node.data;
    if (!file) return h("a.folder", { style, href: to("treemap", { dir: path, by }), title: `${path}: ${counted(lines, "line")}` }, name);
    const heat = file[column] && Math.max(1, Math.ceil(5 * Math.sqrt(file[column] / most)));
    const fits = node.x1 - node.x0 > 46 && node.y1 - node.y0 > 18;
    const title = `${path}: ${counted(lines, "line")}, ${counted(file[3], "commit")}, ${counted(file[4], "finding")}`;
    return h("a.file", { style, title, href: to(file[4] ? "findings" : "symbols", { q: path }), "data-heat": heat, "aria-label": title, tabindex: fits ? 0 : -1 }, fits && name);
  });
  const names = dir.split("/").filter(Boolean);
  const path = [data.name, ...names].map((name, at) => /** @type {[string, string]} */ ([name, to("treemap", { dir: names.slice(0, at).join("/"), by })]));
  const choices = (hasHistory ? ["churn", "findings"] : ["findings"]).map((choice) => h("a.button", { href: to("treemap", { dir, by: choice }), "aria-current": choice === measure && "true", "data-key": choice }, `By ${choice}`));
  const scale = h("span.scale", {}, "0", [0, 1, 2, 3, 4, 5].map((heat) => h("i", { "data-heat": heat })), `${number(most)} ${noun}${most === 1 ? "" : "s"}`);
  return [h("h1", {}, "Treemap"), crumbs(path), h("div.tools", {}, choices, scale, h("span.quiet", {}, "The area of a file is its lines.")), h("div.treemap", { style: { height: `${height}px` } }, cells)];
}
