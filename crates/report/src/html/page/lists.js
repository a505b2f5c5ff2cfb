// Lists that can be searched, and whose rows open.

import { counted, fill, h, number, place, remember, to } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name What a search ranks it by.
 * @property {string} words All else that a search finds it by.
 * @property {() => import("./dom.js").Child} head
 * @property {() => import("./dom.js").Child} [body]
 */

/** @typedef {{ view: string, title: string, rows: Row[], note?: import("./dom.js").Child }} List */

const PAGE = 100;

/**
 * The rows that have every word of the query, those that are named by it first.
 * @param {Row[]} rows
 * @param {string} query
 */
function matching(rows, query) {
  const whole = query.trim().toLowerCase();
  if (!whole) return rows;
  const words = whole.split(/\s+/);
  const ranked = rows.flatMap((row) => {
    const name = row.name.toLowerCase();
    if (!words.every((word) => name.includes(word) || row.words.toLowerCase().includes(word))) return [];
    return [{ row, rank: [name === whole, name.endsWith(`.${whole}`), name.startsWith(whole), name.includes(whole), true].indexOf(true) }];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map((match) => match.row);
}

/**
 * @param {Row} row
 * @param {boolean} open
 */
function item(row, open) {
  const { body } = row;
  if (!body) return h("li", {}, h("div.row", {}, row.head()));
  const inside = h("div.inside", {}, open && body());
  const ontoggle = () => {
    if (details.open && !inside.firstChild) fill(inside, body());
    if (details.isConnected && (details.open || place().params.id === row.id)) remember({ id: details.open ? row.id : undefined });
  };
  const details = h("details", { open, ontoggle }, h("summary.row", {}, row.head()), inside);
  return h("li", {}, details);
}

/**
 * @param {Row[]} rows
 * @param {number} most
 * @param {string} [id] The row that is open.
 */
export function rowList(rows, most, id) {
  const list = h("ul.rows");
  const more = h("button", { onclick: () => grow(PAGE) });
  /** @param {number} step */
  const grow = (step) => {
    const shown = list.children.length;
    rows.slice(shown, shown + step).forEach((row) => list.append(item(row, row.id === id)));
    more.hidden = shown + step >= rows.length;
    more.textContent = `Show more of ${number(rows.length)}`;
  };
  grow(Math.max(most, rows.findIndex((row) => row.id === id) + 1));
  return [list, more];
}

/**
 * @param {List} list
 * @param {Record<string, string>} params
 */
export function listView({ title, rows, note }, { q = "", id }) {
  const results = h("div");
  const status = h("span.quiet", { role: "status" });
  /** @param {string} query */
  const show = (query) => {
    const found = matching(rows, query);
    status.textContent = query ? `${number(found.length)} of ${number(rows.length)}` : "";
    fill(results, found.length ? rowList(found, PAGE, id) : h("p.quiet", {}, rows.length ? "Nothing matches." : "None were found."));
  };
  const oninput = () => {
    remember({ q: input.value });
    show(input.value);
  };
  const input = h("input", { type: "search", value: q, placeholder: "Filter", "aria-label": `Filter ${title.toLowerCase()}`, oninput });
  show(q);
  return [h("h1", {}, title), note && h("p.quiet", {}, note), rows.length > 0 && h("div.tools", {}, input, status), results];
}

/**
 * @param {List[]} lists
 * @param {Record<string, string>} params
 */
export function searchView(lists, { q = "", id }) {
  const groups = lists.map((list) => ({ ...list, rows: matching(list.rows, q) })).filter((group) => q.trim() && group.rows.length);
  const total = groups.reduce((sum, group) => sum + group.rows.length, 0);
  const sections = groups.map((group) => [h("h2", {}, h("a", { href: to(group.view, { q }) }, group.title)), rowList(group.rows, 6, id)]);
  return [h("h1", {}, "Search"), h("p.quiet", { role: "status" }, counted(total, "result")), sections];
}
