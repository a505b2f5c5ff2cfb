// The first screen, the lists and the gates of a CID.

import { anchor, badge, code, counted, data, facts, h, joined, message, number, part, table, to } from "./dom.js";
import { excerpt } from "./source.js";

/** @type {Record<string, string>} */
const VIEWS = {
  "system_map.md#routes": "routes",
  "system_map.md#environment-variables": "variables",
  "coherence_report.md": "findings",
  "decision_register.md": "decisions",
  "triage.md": "triage",
  "verification_status.md": "gates",
};

/**
 * A link between the files of a CID, as one between the views of this page where there is one.
 * @param {string} target
 * @param {import("./dom.js").Children} label
 */
function cidLink(target, label) {
  const file = target.replace(/^\.\.\//, "");
  const module = data.modules.find((/** @type {any} */ it) => it.card === file || it.card === `modules/${file}`);
  const href = module ? to("modules", { id: module.path }) : Object.hasOwn(VIEWS, file) ? to(VIEWS[file]) : `./${file}`;
  return h("a", { href }, label);
}

/**
 * @param {any} node Markdown, as a text or as a list of a name and children.
 * @returns {import("./dom.js").Child}
 */
export function prose(node) {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  if (tag === "code") return code(children[0]);
  return tag === "a" ? cidLink(children[0], children.slice(1).map(prose)) : h(tag, {}, children.map(prose));
}

/** @param {any[]} nodes */
function sections(nodes) {
  /** @type {any[][]} */
  const all = [[]];
  nodes.slice(1).forEach((it) => (it[0] === "h2" ? all.push([it]) : all[all.length - 1].push(it)));
  return all;
}

/** @param {any[]} items */
function overviewFacts(items) {
  const pairs = items.filter((it) => it[1]?.[0] === "strong").map(([, label, ...rest]) => [label[1].replace(/:$/, ""), rest.map(prose)]);
  return h("section.card", {}, facts(Object.fromEntries(pairs)));
}

export function overview() {
  const [top, ...rest] = sections(data.first_screen ?? []);
  const lines = data.files.reduce((/** @type {number} */ sum, /** @type {any[]} */ it) => sum + it[2], 0);
  /** @type {[string, string, number][]} */
  const figures = [
    ["treemap", "lines", lines],
    ["map", "modules", data.modules.length],
    ["routes", "routes", data.routes.length],
    ["findings", "open findings", data.findings.filter(isOpen).length],
    ["mechanisms", "mechanisms", data.mechanisms.length],
    ["decisions", "decisions", data.decisions.length],
  ];
  const tiles = figures.filter((it) => it[2]).map(([view, label, value]) => h("a", { href: to(view) }, h("strong", {}, number(value)), label));
  const lead = top.filter((it) => it[0] !== "ul").map((it) => h("div.lead", {}, prose(it)));
  const cards = rest.map((it) => h("section.card", {}, it.map(prose)));
  return [h("h1", {}, data.name), lead, h("div.tiles", {}, tiles), top.filter((it) => it[0] === "ul").map((it) => overviewFacts(it.slice(1))), h("div.cards", {}, cards)];
}

/** @param {any} finding */
const rank = (finding) => ["CONFIRMED", "DOWNGRADED", "DROPPED"].indexOf(finding.verdict) * 4 + ["CRITICAL", "HIGH", "MEDIUM", "LOW"].indexOf(finding.severity.toUpperCase());

/** @returns {any[]} */
const gravestFirst = () => [...data.findings].sort((a, b) => rank(a) - rank(b));

/** @param {any} finding */
const isOpen = (finding) => finding.verdict !== "DROPPED";

export const openFindings = () => gravestFirst().filter(isOpen);

/**
 * @param {import("./dom.js").Child} lead
 * @param {import("./dom.js").Child} title
 * @param {import("./dom.js").Child} aside
 */
export const rowHead = (lead, title, aside) => [lead, h("span.title", {}, title), h("span.aside", {}, aside)];

/** @param {any} it */
function findingBody(it) {
  const notes = data.notes.filter((/** @type {any} */ note) => note.of === it.id);
  return [
    excerpt(it, 3),
    facts({
      Evidence: message(it.evidence.join(" ")),
      Failure: message(it.impact),
      Steelman: message(it.steelman),
      "Inferred by a model": notes.map((/** @type {any} */ note) => [`${note.text} (${note.model}) `, anchor(note.anchor)]),
      Exempt: it.exemption?.reason,
      Related: joined(it.related.map(anchor)),
      Rule: `${it.rule}, ${it.verdict.toLowerCase()}, ${it.id}`,
    }),
  ];
}

/** @param {any} it */
export const findingRow = (it) => ({
  id: it.id,
  name: it.title,
  words: `${it.id} ${it.file} ${it.rule} ${it.kind} ${it.severity} ${it.verdict}`,
  head: () => rowHead(badge(it.verdict === "CONFIRMED" ? it.severity : it.verdict), message(it.title), anchor(it)),
  body: () => findingBody(it),
});

/** @param {any} it */
const moduleRow = (it) => ({
  id: it.path,
  name: it.path,
  words: JSON.stringify(it.briefing?.[1] ?? ""),
  head: () => rowHead(null, h("code", {}, it.path), `${counted(it.files, "file")}, ${counted(it.lines, "line")}`),
  body: () => [
    h("p", {}, h("a", { href: to("map", { module: it.path }) }, "Show on the map"), it.card && [" · ", h("a", { href: `./${it.card}` }, "The whole card")]),
    h("div.briefing", {}, it.briefing?.slice(1).map(prose) ?? "This CID has no card for it."),
  ],
});

/**
 * @param {any} it
 * @param {number} at
 */
const routeRow = (it, at) => ({
  id: `r${at}`,
  name: it.path,
  words: `${it.method} ${it.name} ${it.handler} ${it.guards.join(" ")}`,
  head: () => rowHead(badge(it.method), [h("code", {}, it.path), " ", h("span.quiet", {}, it.name)], anchor(it.handler)),
  body: () => facts({
    Declared: anchor(it.declared),
    Guards: it.guards.map((/** @type {string[]} */ [name, place]) => h("div", {}, h("code", {}, name), " ", anchor(place))),
    "Only if": joined(it.conditions.map(code)),
  }),
});

/** @param {any} it */
const variableRow = (it) => ({
  id: it.name,
  name: it.name,
  words: `${it.secret ? "secret" : ""} ${it.reads.map((/** @type {any} */ at) => at.file).join(" ")}`,
  head: () => rowHead(null, [h("code", {}, it.name), " ", it.secret && badge("secret"), " ", it.required && badge("required")], it.reads[0] ? anchor(it.reads[0]) : "not read"),
  body: () => facts({ Default: it.default && h("code", {}, it.default), Read: joined(it.reads.map(anchor)), Declared: joined(it.declared.map(anchor)) }),
});

/** @param {any} it */
const commit = (it) => [h("code", {}, it.commit.slice(0, 8)), ` of ${it.date}`];

/** @param {any} it */
const mechanismRow = (it) => ({
  id: it.id,
  name: it.name,
  words: `${it.category} ${it.kind} ${it.purpose} ${it.anchors[0].file} ${it.tags} ${it.guarantees}`,
  head: () => rowHead(badge(it.category), message(it.name), anchor(it.anchors[0])),
  body: () => [
    excerpt(it.anchors[0], 3),
    facts({
      Purpose: [message(it.evidence === "unknown" ? it.does : it.purpose), " ", badge(it.evidence), " ", it.basis && (it.basis.anchor ? anchor(it.basis.anchor) : commit(it.basis))],
      Guarantees: it.guarantees.join(", "),
      "Also at": joined(it.anchors.slice(1).map(anchor)),
      "Used by": it.consumers.map((/** @type {any} */ by) => h("div", {}, h("code", {}, by.name), " ", anchor(by.anchor))),
      Fixes: it.failures.map((/** @type {any} */ fix) => h("div", {}, `${fix.subject} (`, commit(fix), ")")),
    }),
  ],
});

/** @param {any} it */
const decisionRow = (it) => ({
  id: it.id,
  name: it.title,
  words: `${it.confidence} ${it.anchor.file} ${it.evidence.map((/** @type {any} */ by) => by.text).join(" ")}`,
  head: () => rowHead(badge(it.confidence), message(it.title), anchor(it.anchor)),
  body: () => it.evidence.map((/** @type {any} */ by) => h("blockquote", {}, message(by.text), " ", by.anchor ? anchor(by.anchor) : by.commit && commit(by))),
});

/** @param {any} it */
const claimRow = (it) => ({
  id: it.id,
  name: it.text,
  words: `${it.id} ${it.grade}`,
  head: () => rowHead(badge(it.grade), message(it.text), it.anchors[0] && anchor(it.anchors[0])),
  body: () => facts({
    Recorded: `${it.id}, as ${it.recorded.grade}, by ${it.recorded.by}, ${it.recorded.at}`,
    "It first said": it.text !== it.recorded.text && it.recorded.text,
    Anchors: it.anchors.map((/** @type {any} */ at, /** @type {number} */ index) => h("div", {}, anchor(at), " ", h("code", {}, it.recorded.anchors[index].quote))),
    "Rests on": it.recorded.rests_on.join(", "),
    "Weakest link": it.weakest_link,
    Downgrades: it.downgrades.map((/** @type {any} */ by) => h("div", {}, `${by.weak_link} `, h("code", {}, by.measurement.command), h("pre", {}, by.measurement.output))),
  }),
});

/** @param {[string, number, number]} symbol */
const symbolRow = ([name, at, line]) => ({
  id: "",
  name,
  words: data.files[at][0],
  head: () => rowHead(null, h("code", {}, name), anchor({ file: data.files[at][0], line })),
});

/** @returns {import("./lists.js").List[]} */
export function cidLists() {
  const cut = data.symbol_count > data.symbols.length && `Of ${number(data.symbol_count)}, those that other files use most.`;
  return [
    { view: "modules", title: "Modules", rows: data.modules.map(moduleRow) },
    { view: "symbols", title: "Symbols", rows: data.symbols.map(symbolRow), note: cut },
    { view: "routes", title: "Routes", rows: data.routes.map(routeRow) },
    { view: "variables", title: "Variables", rows: data.env.map(variableRow), note: "What the code reads from its environment, and what is declared for it." },
    { view: "findings", title: "Findings", rows: gravestFirst().map(findingRow), note: "The gravest first. Each has been argued against: one that is dropped is true, and does no harm." },
    { view: "mechanisms", title: "Mechanisms", rows: data.mechanisms.map(mechanismRow), note: "What happens indirectly, and is easily lost in a rewrite. The riskiest first." },
    { view: "decisions", title: "Decisions", rows: data.decisions.map(decisionRow), note: "Why it is this way, from documents, comments, commits and patterns." },
    { view: "claims", title: "Claims", rows: (part("claims") ?? []).map(claimRow), note: "What people and agents have recorded. Each has the grade of its weakest link." },
  ];
}

export function gates() {
  const { status, gates: all, stale_documents: stale = [], changed_claims: claims = [] } = part("verification");
  const rows = all.map((/** @type {any} */ it) => [`${it.gate} ${it.name}`, badge(it.status), it.against_source, it.rederived, it.not_checked]);
  /** @type {[string, string[]][]} */
  const details = [...all.map((/** @type {any} */ it) => [`Gate ${it.gate}: ${it.name}`, it.details]), ["Stale files", stale], ["Claims whose source has changed", claims]];
  return [
    h("h1", {}, "Gates ", badge(status)),
    h("p.quiet", {}, message("The gates hold the Markdown of this CID against the source. One that is unverifiable had nothing to check. `coderec verify` runs them again.")),
    table(["Gate", "Status", "Checked against source", "Re-derived", "Not checked"], rows),
    details.filter((it) => it[1].length).map(([title, lines]) => [h("h2", {}, title), h("ul", {}, lines.map((it) => h("li", {}, it)))]),
  ];
}
