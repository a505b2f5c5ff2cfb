// The data, the address, and the elements that every view is made of. Text only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {{ file: string, line: number, end_line?: number }} Anchor */

/** @param {string} id */
export const part = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

export const data = part("data");

const SHAPES = new Set(["svg", "g", "path", "rect", "text", "defs", "marker", "svg:a", "svg:title"]);

/**
 * @param {string} name A tag, with its classes after dots.
 * @param {Record<string, any>} attributes A function is a listener.
 * @param {Children} children
 * @returns {any}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SHAPES.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg:", ""))
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/**
 * @param {Element} element
 * @param {Children} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child instanceof Node) element.append(child);
    else if (child !== false && child != null) element.append(String(child));
  };
  add(children);
  return element;
}

/** The view and its parameters, which the address holds so that a link keeps its place. */
export function place() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} view
 * @param {Record<string, string | undefined>} params
 */
export function to(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#/${view}${String(query) && "?"}${query}`;
}

/** @param {Record<string, string | undefined>} params */
export const here = (params) => to(place().view, { ...place().params, ...params });

/**
 * Puts what changed on the screen into the address, with no step in the history.
 * @param {Record<string, string | undefined>} params
 */
export const remember = (params) => history.replaceState(null, "", here(params));

/** @param {string} text */
export function parseAnchor(text) {
  const found = /^(.+):L(\d+)(?:-L(\d+))?$/s.exec(text);
  return found && { file: found[1], line: Number(found[2]), end_line: Number(found[3] ?? found[2]) };
}

/** @param {Anchor} at */
export const written = (at) => `${at.file}:L${at.line}${(at.end_line ?? 0) > at.line ? `-L${at.end_line}` : ""}`;

/** @param {Anchor | string} at */
export function anchor(at) {
  const src = typeof at === "string" ? at : written(at);
  /** @param {MouseEvent} event */
  const onclick = (event) => /** @type {Element} */ (event.currentTarget).setAttribute("href", here({ src }));
  return h("a.anchor", { href: here({ src }), onclick }, src.replace(/:L(\d+)(-L\d+)?$/, ":$1"));
}

/** @param {string} text */
export const code = (text) => (parseAnchor(text) ? anchor(text) : h("code", {}, text));

/**
 * A node of a rendered document: a text, or a list of a tag and its children. A link has its target before its children.
 * @typedef {string | any[]} DocumentNode
 */

/**
 * @param {DocumentNode} node
 * @param {(target: string) => string} address Where a link to a file of the output leads.
 * @returns {Child}
 */
export function toElement(node, address = (target) => `./${target}`) {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  if (tag === "code") return code(children[0]);
  const attributes = tag === "a" ? { href: address(children.shift()) } : {};
  return h(tag, attributes, children.map((child) => toElement(child, address)));
}

/** @param {DocumentNode[]} nodes Those of a message, which has only text and code. */
export const message = (nodes) => nodes.map((node) => toElement(node));

/** @param {DocumentNode[]} nodes Those of a message, for a search to look in. */
export const plainText = (nodes) => nodes.map((node) => (typeof node === "string" ? node : node[1])).join("");

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/**
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string} word */
export const badge = (word) => h("span.badge", { "data-is": word.toLowerCase() }, word.toLowerCase());

/** @param {Children} items */
export const joined = (items) => items.map((item, index) => [index > 0 && ", ", item]);

/**
 * Labels with their values. One that has none is left out.
 * @param {Record<string, Child>} all
 */
export function facts(all) {
  const given = Object.entries(all).filter(([, value]) => value && (!Array.isArray(value) || value.some(Boolean)));
  return h("dl", {}, given.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]));
}

/**
 * @param {string[]} headings
 * @param {Children[]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, typeof cell === "number" ? number(cell) : cell))));
  return h("div.scroll", {}, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** @param {[string, string][]} steps The label and the address of each. */
export const crumbs = (steps) =>
  h("nav.crumbs", { "aria-label": "Path" }, steps.map(([label, href], at) => [at > 0 && " / ", at + 1 < steps.length ? h("a", { href }, label) : h("strong", {}, label)]));

/** @param {string} key */
export function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(`coderec:${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Says whether it could: a browser may give a local file no storage. With `null`, the key is deleted.
 * @param {string} key
 * @param {unknown} value
 */
export function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(`coderec:${key}`);
    else localStorage.setItem(`coderec:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
