// The architecture map: areas, the modules of one area, or the files of one module, in layers.

import { counted, crumbs, data, h, number, to } from "./dom.js";

/** @typedef {{ key: string, label: string, files: number[], lines: number, inner?: Record<string, string>, isRest?: boolean, cycle?: number }} Box */
/** @typedef {{ from: Box, into: Box, pairs: number[][], runs: boolean }} Arrow */

const MOST_BOXES = 36;
const MOST_ARROWS = 28;

/** @param {string[]} paths */
function sharedFolder(paths) {
  let shared = paths[0].slice(0, paths[0].lastIndexOf("/") + 1);
  while (!paths.every((path) => path.startsWith(shared))) shared = shared.replace(/[^/]*\/$/, "");
  return shared;
}

/**
 * @param {Record<string, string>} params
 * @returns {{ boxes: Box[], noun: string, path: [string, string][] }}
 */
function level(params) {
  /** @type {number[][]} */
  const filesOf = data.modules.map(() => []);
  data.files.forEach((/** @type {any[]} */ file, /** @type {number} */ at) => filesOf[file[1]].push(at));
  /** @type {(key: string, files: number[], inner?: Record<string, string>) => Box} */
  const box = (key, files, inner) => ({ key, label: key === "." ? "(root)" : key, files, inner, lines: files.reduce((sum, file) => sum + data.files[file][2], 0) });
  const module = params.module || data.modules.length > 1 ? data.modules.findIndex((/** @type {any} */ candidate) => candidate.path === params.module) : 0;
  /** @type {{ name: string, modules: number[], rest: boolean }[]} */
  const areas = data.areas;
  const area = areas.length === 1 ? areas[0] : areas.find((candidate) => candidate.name === params.area || candidate.modules.includes(module));
  /** @type {[string, string][]} */
  const path = [[data.name, to("map")]];
  if (area && areas.length > 1 && (module < 0 || area.modules.length > 1)) path.push([area.name, to("map", { area: area.name })]);
  if (module >= 0) {
    path.push([data.modules[module].path, ""]);
    return { boxes: filesOf[module].map((file) => box(data.files[file][0], [file])), noun: "file", path };
  }
  if (area) return { boxes: area.modules.map((member) => box(data.modules[member].path, filesOf[member], { module: data.modules[member].path })), noun: "module", path };
  const inner = (/** @type {(typeof areas)[0]} */ each) => /** @type {Record<string, string>} */ (each.modules.length === 1 ? { module: data.modules[each.modules[0]].path } : { area: each.name });
  return { boxes: areas.map((each) => ({ ...box(each.name, each.modules.flatMap((at) => filesOf[at]), inner(each)), isRest: each.rest })), noun: "area", path };
}

/**
 * Joins the imports between files into arrows, and numbers the cycles among the boxes.
 * @param {Box[]} boxes
 */
function connect(boxes) {
  const owner = new Map(boxes.flatMap((box) => box.files.map((file) => [file, box])));
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  const running = new dagre.graphlib.Graph();
  // The rest of a folder is no one thing: a way into one of its modules and out of another is no cycle.
  const node = (/** @type {Box} */ box, /** @type {number} */ file) => {
    const name = box.isRest ? `m${data.files[file][1]}` : `f${box.files[0]}`;
    running.setNode(name, box);
    return name;
  };
  for (const edge of data.edges) {
    const from = owner.get(edge[0]);
    const into = owner.get(edge[1]);
    if (!from || !into) continue;
    if (edge[2] && (from !== into || from.isRest)) running.setEdge(node(from, edge[0]), node(into, edge[1]));
    if (from === into) continue;
    const key = `${from.key}\0${into.key}`;
    const arrow = arrows.get(key) ?? { from, into, pairs: /** @type {number[][]} */ ([]), runs: false };
    arrows.set(key, arrow);
    arrow.pairs.push(edge);
    arrow.runs ||= Boolean(edge[2]);
  }
  // The search for cycles is recursive, and a very long chain would overflow the stack.
  const isSearched = running.nodeCount() < 3000;
  /** @type {string[][]} */
  const groups = isSearched ? dagre.graphlib.alg.tarjan(running) : [];
  const cycles = groups.map((group) => new Set(group.map((name) => running.node(name)))).filter((cycle) => cycle.size > 1);
  cycles.forEach((cycle, at) => cycle.forEach((box) => (box.cycle = at + 1)));
  return { arrows: [...arrows.values()].sort((a, b) => b.pairs.length - a.pairs.length), isSearched };
}

/**
 * Every box keeps its strongest arrow, and the strongest of the rest fill the picture.
 * @param {Arrow[]} arrows The strongest first.
 */
function strongest(arrows) {
  const reached = new Set();
  /** @type {Set<Arrow>} */
  const kept = new Set();
  for (const arrow of arrows) {
    if (!reached.has(arrow.from) || !reached.has(arrow.into)) kept.add(arrow);
    reached.add(arrow.from).add(arrow.into);
  }
  for (const arrow of arrows) {
    if (kept.size < MOST_ARROWS) kept.add(arrow);
  }
  return [...kept];
}

/**
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 * @param {"TB" | "LR"} rankdir
 */
function layOut(boxes, arrows, rankdir) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir, nodesep: 14, ranksep: 64, edgesep: 8 });
  boxes.forEach((box, at) => graph.setNode(`n${at}`, { width: Math.max(104, box.label.length * 7.9 + 26), height: 46 }));
  // Of two boxes that use each other, the one that uses the other more stands before it.
  const isBack = (/** @type {Arrow} */ arrow) => arrows.slice(0, arrows.indexOf(arrow)).some((other) => other.from === arrow.into && other.into === arrow.from);
  const ends = arrows.map((arrow) => (isBack(arrow) ? [arrow.into, arrow.from] : [arrow.from, arrow.into]).map((box) => `n${boxes.indexOf(box)}`));
  ends.forEach(([from, into]) => graph.setEdge(from, into, {}));
  dagre.layout(graph);
  const nodes = boxes.map((_, at) => graph.node(`n${at}`));
  const routes = arrows.map((arrow, at) => (isBack(arrow) ? [...graph.edge(...ends[at]).points].reverse() : graph.edge(...ends[at]).points));
  const paths = arrows.map((arrow, at) => curve(routes[at], nodes[boxes.indexOf(arrow.from)], nodes[boxes.indexOf(arrow.into)], nodes, rankdir));
  // An arrow may pass outside of every box.
  const corners = [...routes.flat(), ...nodes.flatMap((node) => [-0.5, 0.5].map((side) => ({ x: node.x + side * node.width, y: node.y + side * node.height })))];
  const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
    const all = corners.map((corner) => corner[axis]);
    return [Math.min(...all) - 8, Math.max(...all) - Math.min(...all) + 16];
  });
  return { left, top, width, height, nodes, paths };
}

/**
 * A path that goes straight through each layer, and bends only between two, so that it passes behind no box.
 * @param {Record<string, number>[]} points
 * @param {Record<string, number>} from
 * @param {Record<string, number>} into
 * @param {Record<string, number>[]} nodes
 * @param {"TB" | "LR"} rankdir
 */
function curve(points, from, into, nodes, rankdir) {
  const [along, across, length, breadth] = rankdir === "LR" ? ["x", "y", "width", "height"] : ["y", "x", "height", "width"];
  const way = Math.sign(into[along] - from[along]);
  const reach = (/** @type {number} */ layer) => (way * Math.max(0, ...nodes.filter((node) => Math.abs(node[along] - layer) < 1).map((node) => node[length]))) / 2;
  const at = (/** @type {number} */ a, /** @type {number} */ b) => (rankdir === "LR" ? `${a},${b}` : `${b},${a}`);
  const inner = points.slice(1, -1).filter((point) => reach(point[along]));
  /** @type {(box: Record<string, number>, other: Record<string, number>) => Record<string, number>} */
  const port = (box, other) => ({ ...box, [across]: box[across] + Math.tanh((other[across] - box[across]) / 200) * box[breadth] * 0.4 });
  const stops = [port(from, inner[0] ?? into), ...inner, port(into, inner.at(-1) ?? from)];
  const bends = stops.slice(1).map((next, index) => {
    const start = stops[index][along] + reach(stops[index][along]);
    const end = next[along] - reach(next[along]) - way * 8;
    const middle = (start + end) / 2;
    return `L${at(start, stops[index][across])}C${at(middle, stops[index][across])} ${at(middle, next[across])} ${at(end, next[across])}`;
  });
  const first = stops[0];
  const last = stops[stops.length - 1];
  return `M${at(from[along] + (way * from[length]) / 2, first[across])}${bends.join("")}L${at(into[along] - (way * into[length]) / 2, last[across])}`;
}

/**
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 * @param {(box: Box) => { href: string, relation: string }} about
 * @param {Box} [chosen]
 */
function picture(boxes, arrows, about, chosen) {
  const room = Math.max(320, innerWidth - (innerWidth > 1100 ? 620 : 60));
  const fit = (/** @type {any} */ candidate) => Math.min(1, room / candidate.width, (innerHeight * 1.1) / candidate.height);
  const layout = [layOut(boxes, arrows, "TB"), layOut(boxes, arrows, "LR")].sort((a, b) => fit(b) - fit(a))[0];
  const lines = arrows.map((arrow, at) => {
    const kind = arrow.runs && arrow.from.cycle && arrow.from.cycle === arrow.into.cycle && arrows.slice(0, at).some((other) => other.from === arrow.into && other.into === arrow.from) ? "back" : "plain";
    const state = chosen && (arrow.from === chosen || arrow.into === chosen ? "lit" : "dim");
    const tip = h("svg:title", {}, `${arrow.from.label} → ${arrow.into.label}: ${counted(arrow.pairs.length, "import")}`);
    return h(`path.arrow.${kind}.${state ?? ""}`, { d: layout.paths[at], "stroke-width": 1 + Math.min(1.5, Math.log10(arrow.pairs.length) / 2), "marker-end": `url(#${kind})` }, tip);
  });
  const nodes = boxes.map((box, at) => {
    const { x, y, width, height } = layout.nodes[at];
    const { href, relation } = about(box);
    const outline = h("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 });
    const texts = [h("text", { x, y: y - 3 }, box.label), h("text.size", { x, y: y + 14 }, `${counted(box.lines, "line")}${box.cycle ? " ↻" : ""}`)];
    return h(`svg:a.box.${relation}.${box.cycle ? "cycle" : ""}`, { href, "data-key": box.key, "aria-label": `${box.label}${box.cycle ? ", in a cycle" : ""}` }, outline, texts);
  });
  const head = (/** @type {string} */ id) => h("marker", { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" }, h("path", { d: "M0,0L8,4L0,8z" }));
  const width = layout.width * Math.max(0.7, Math.min(1.15, room / layout.width));
  return h("div.scroll", {}, h("svg", { viewBox: `${layout.left} ${layout.top} ${layout.width} ${layout.height}`, width, role: "group", "aria-label": "Dependencies" }, h("defs", {}, head("plain"), head("back")), lines, nodes));
}

/**
 * What a box depends on, or what depends on it, anywhere in the repository.
 * @param {Box} chosen
 * @param {Box[]} boxes
 * @param {0 | 1} own The end of an edge that lies in it.
 */
function neighbours(chosen, boxes, own) {
  const inside = new Set(chosen.files);
  const owner = new Map(boxes.flatMap((box) => box.files.map((file) => [file, box.label])));
  /** @type {Map<string, number[][]>} */
  const groups = new Map();
  for (const edge of data.edges.filter((/** @type {number[]} */ pair) => inside.has(pair[own]) && !inside.has(pair[1 - own]))) {
    const name = owner.get(edge[1 - own]) ?? data.modules[data.files[edge[1 - own]][1]].path;
    groups.set(name, groups.get(name) ?? []).get(name)?.push(edge);
  }
  const items = [...groups].sort((a, b) => b[1].length - a[1].length).map(([name, edges]) => {
    const pairs = edges.slice(0, 12).map((edge) => h("li", {}, `${data.files[edge[0]][0]} → ${data.files[edge[1]][0]}`));
    return h("details", {}, h("summary", {}, h("code", {}, name), h("span.quiet", {}, number(edges.length))), h("ul", {}, pairs, edges.length > 12 && h("li", {}, "…")));
  });
  return [h(`h3.${own ? "user" : "used"}`, {}, own ? "Used by" : "Depends on"), items.length ? items : h("p.quiet", {}, "Nothing in this repository.")];
}

/** @param {Record<string, string>} params */
export function mapView(params) {
  const { boxes: everything, noun, path } = level(params);
  const all = everything.filter((box) => box.files.length);
  if (!all.length) return [h("h1", {}, "Map"), crumbs(path), h("p.quiet", {}, "It has no source files of the product.")];
  const shared = noun === "area" ? "" : sharedFolder(all.map((box) => box.key));
  all.forEach((box) => (box.label = box.label.slice(shared.length).replace(/^.+(.{33})$/s, "…$1")));
  const { arrows, isSearched } = connect(all);
  const chosen = all.find((box) => box.key === params.pick);
  const weight = new Map();
  arrows.forEach((arrow) => [arrow.from, arrow.into].forEach((box) => weight.set(box, (weight.get(box) ?? 0) + arrow.pairs.length)));
  const central = new Set(all.filter((box) => weight.has(box)).sort((a, b) => weight.get(b) - weight.get(a)).slice(0, MOST_BOXES));
  const drawn = strongest(arrows.filter((arrow) => central.has(arrow.from) && central.has(arrow.into)));
  const boxes = all.filter((box) => drawn.some((arrow) => arrow.from === box || arrow.into === box));
  const used = new Set(arrows.filter((arrow) => arrow.from === chosen).map((arrow) => arrow.into));
  const users = new Set(arrows.filter((arrow) => arrow.into === chosen).map((arrow) => arrow.from));
  const about = (/** @type {Box} */ box) => ({
    href: box === chosen && box.inner ? to("map", box.inner) : to("map", { ...params, pick: box.key }),
    relation: box === chosen ? "chosen" : [used.has(box) && "used", users.has(box) && "user"].filter(Boolean).join("."),
  });
  const rest = all.filter((box) => !boxes.includes(box)).sort((a, b) => b.lines - a.lines);
  const chips = rest.slice(0, 400).map((box) => h(`a.chip.${about(box).relation}.${box.cycle ? "cycle" : ""}`, { href: about(box).href, "data-key": box.key }, box.label));
  const cycle = all.filter((box) => box !== chosen && box.cycle && (!chosen || box.cycle === chosen.cycle));
  const side = chosen
    ? [
        h("h2", {}, chosen.key),
        h("p.quiet", {}, `${counted(chosen.files.length, "file")}, ${counted(chosen.lines, "line")}`, cycle.length > 0 && `. In a cycle with ${counted(cycle.length, `other ${noun}`)}.`),
        chosen.inner && h("p", {}, h("a.button.main", { href: to("map", chosen.inner) }, `Open this ${noun}`)),
        chosen.inner?.module ? h("p", {}, h("a", { href: to("modules", { id: chosen.inner.module }) }, "Read its briefing")) : !chosen.inner && h("p", {}, h("a", { href: to("symbols", { q: chosen.key }) }, "List its symbols")),
        neighbours(chosen, all, 0),
        neighbours(chosen, all, 1),
      ]
    : [
        h("h2", {}, counted(all.length, noun)),
        h("p", {}, `An arrow leads to what is used. Select a box to see all that it depends on and all that depends on it${noun === "file" ? "" : ", and again to open it"}.`),
        drawn.length < arrows.length && h("p.quiet", {}, `The ${drawn.length} strongest of ${counted(arrows.length, "link")} are drawn.`),
        h("p.quiet", {}, cycle.length ? [h("span.chip.cycle", {}, "↻"), ` marks the ${counted(cycle.length, noun)} in a cycle. A dashed arrow is the weaker way of two that use each other.`] : isSearched ? "There is no cycle at this level." : "There are too many here to look for cycles."),
      ];
  const canvas = h("div.card", {}, boxes.length > 0 && picture(boxes, drawn, about, chosen), rest.length > 0 && [h("p.quiet", {}, boxes.length ? "With few links here, or none:" : "They do not use each other:"), h("div.chips", {}, chips)]);
  return [h("h1", {}, "Map"), crumbs(path), h("div.map", {}, canvas, h("aside.card", { "aria-live": "polite" }, side))];
}
