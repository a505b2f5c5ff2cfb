// The frame of the page, and the view that its address asks for.

import { cidLists, gates, overview } from "./cid.js";
import { badge, data, fill, h, here, number, part, place, store, stored, to } from "./dom.js";
import { huntLists, huntSummary } from "./hunt.js";
import { listView, searchView } from "./lists.js";
import { mapView } from "./map.js";
import { showSource, viewer } from "./source.js";
import { treemapView } from "./treemap.js";
import { triage } from "./triage.js";

/** @typedef {{ view: string, title: string, aside?: import("./dom.js").Child, render: (params: Record<string, string>) => import("./dom.js").Child }} View */

const lists = data.kind === "cid" ? cidLists() : huntLists();
const listViews = lists.map((list) => ({ ...list, aside: list.rows.length > 0 && number(list.rows.length), render: (/** @type {Record<string, string>} */ params) => listView(list, params) }));
/** @type {View[]} */
const views = data.kind === "cid"
  ? [
      { view: "", title: "Overview", render: overview },
      { view: "map", title: "Map", render: mapView },
      { view: "treemap", title: "Treemap", render: treemapView },
      ...listViews,
      { view: "triage", title: "Triage", render: triage },
      { view: "gates", title: "Gates", aside: badge(part("verification").status), render: gates },
    ]
  : [{ view: "", title: "Summary", render: huntSummary }, ...listViews];

const main = h("main", { tabindex: -1 });
const links = views.filter((entry) => entry.aside !== false).map((entry) => h("a", { href: to(entry.view), "data-view": entry.view }, entry.title, h("span", {}, entry.aside)));
const search = h("input", { type: "search", placeholder: "Search  /", "aria-label": "Search everything", oninput: onSearch });
let shown = "";

function onSearch() {
  history[place().view === "search" ? "replaceState" : "pushState"](null, "", to("search", { q: search.value }));
  route();
}

/** @param {string | null} theme */
const setTheme = (theme) => theme && document.documentElement.setAttribute("data-theme", theme);

function switchTheme() {
  const now = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  setTheme(now === "dark" ? "light" : "dark");
  store("theme", document.documentElement.dataset.theme);
}

function draw() {
  const { view, params } = place();
  const current = view === "search" ? { title: "Search", render: () => searchView(lists, params) } : (views.find((entry) => entry.view === view) ?? views[0]);
  const focused = document.activeElement?.getAttribute("data-key");
  const isSameView = main.dataset.view === view;
  main.dataset.view = view;
  fill(main, current.render({ ...params, src: "" }));
  document.title = `${current.title} · ${data.name}`;
  links.forEach((link) => link.setAttribute("aria-current", link.dataset.view === view && "page"));
  if (document.activeElement === search) return;
  search.value = view === "search" ? (params.q ?? "") : "";
  const again = [...main.querySelectorAll("[data-key]")].find((element) => element.dataset.key === focused);
  const open = main.querySelector("details[open] > summary");
  if (!isSameView) scrollTo(0, 0);
  open?.scrollIntoView({ block: "center" });
  (again ?? open ?? main).focus({ preventScroll: true });
}

/** @param {HashChangeEvent} [event] */
function route(event) {
  const bare = here({ src: undefined });
  // Opening or closing the source leaves the view behind it as it is.
  const before = event && new URL(event.oldURL).hash.replace(/[?&]src=[^&]*/, "");
  if (!shown || (before ?? shown) !== bare) draw();
  shown = bare;
  showSource(place().params.src);
}

setTheme(stored("theme"));
const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the content");
const pinned = data.commit && h("code", {}, data.commit.slice(0, 8));
const foot = h("footer", {}, h("span.quiet", {}, "coderec", pinned && [" read ", pinned]), h("button", { onclick: switchTheme }, "Light or dark"));
document.body.append(skip, h("header.side", {}, h("a.name", { href: to("") }, data.name), search, h("nav", { "aria-label": "Views" }, links), foot), main, viewer);
addEventListener("hashchange", route);
// Another tab has changed a draft.
addEventListener("storage", () => place().view === "triage" && draw());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || /** @type {Element} */ (event.target).matches("input, select") || viewer.open) return;
  event.preventDefault();
  search.focus();
});
route();
