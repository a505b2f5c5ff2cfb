// The first screen, the lists and the gates of a CID.

import { anchor, badge, code, counted, data, facts, h, joined, message, number, part, plainText, table, to, toElement } from "./dom.js";
import { excerpt } from "./source.js";

/** @type {Record<string, string>} */
const VIEWS = {
  "system_map.md#endpoints": "endpoints",
  "system_map.md#environment-variables": "variables",
  "coherence_report.md": "findings",
  "decision_register.md": "decisions",
  "triage.md": "triage",
  "verification_status.md": "gates",
};

/**
 * The address of a link between the files of a CID: a view of this page where there is one.
 * @param {string} target
 */
function cidAddress(target) {
  const file = target.replace(/^\.\.\//, "");
  const module = data.modules.find((/** @type {any} */ { card }) => card === file || card === `modules/${file}`);
  if (module) return to("modules", { id: module.path });
  return Object.hasOwn(VIEWS, file) ? to(VIEWS[file]) : `./${file}`;
}

/** @param {import("./dom.js").DocumentNode} node */
const prose = (node) => toElement(node, cidAddress);

/**
 * The blocks of a document after its title, split before each section.
 * @param {any[]} blocks
 */
function sections(blocks) {
  /** @type {any[][]} */
  const all = [[]];
  for (const block of blocks.slice(1)) {
    if (block[0] === "h2") all.push([]);
    all[all.length - 1].push(block);
  }
  return all;
}

/** @param {any[]} list A list whose items each start with a label. */
function overviewFacts([, ...items]) {
  const labelled = items.filter((item) => item[1]?.[0] === "strong");
  const pairs = labelled.map(([, label, ...rest]) => [label[1].replace(/:$/, ""), rest.map(prose)]);
  return h("section.card", {}, facts(Object.fromEntries(pairs)));
}

export function overview() {
  const [top, ...rest] = sections(data.first_screen ?? []);
  const lines = data.files.reduce((/** @type {number} */ sum, /** @type {any[]} */ file) => sum + file[2], 0);
  /** @type {[string, string, number][]} */
  const figures = [
    ["treemap", "lines", lines],
    ["map", "modules", data.modules.length],
    ["endpoints", data.endpoint_totals.is_partial ? "endpoints at least" : "endpoints", data.endpoints.filter((/** @type {any} */ endpoint) => endpoint.is_counted).length],
    ["findings", "open findings", data.findings.filter(isOpen).length],
    ["mechanisms", "mechanisms", data.mechanisms.length],
    ["decisions", "decisions", data.decisions.length],
  ];
  const tiles = figures.filter(([, , value]) => value).map(([view, label, value]) => h("a", { href: to(view) }, h("strong", {}, number(value)), label));
  const lead = top.filter(([tag]) => tag !== "ul").map((block) => h("div.lead", {}, prose(block)));
  const lists = top.filter(([tag]) => tag === "ul").map(overviewFacts);
  const cards = rest.map((section) => h("section.card", {}, section.map(prose)));
  return [h("h1", {}, data.name), lead, h("div.tiles", {}, tiles), lists, h("div.cards", {}, cards)];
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

/** @param {any} finding */
function findingBody(finding) {
  const notes = data.notes.filter((/** @type {any} */ note) => note.of === finding.id);
  return [
    excerpt(finding, 3),
    facts({
      Evidence: message(finding.evidence),
      Failure: message(finding.impact),
      Steelman: message(finding.steelman),
      "Inferred by a model": notes.map((/** @type {any} */ note) => [`${note.text} (${note.model}) `, anchor(note.anchor)]),
      Exempt: finding.exemption?.reason,
      Related: joined(finding.related.map(anchor)),
      Rule: `${finding.rule}, ${finding.verdict.toLowerCase()}, ${finding.id}`,
    }),
  ];
}

/** @param {any} finding */
export const findingRow = (finding) => ({
  id: finding.id,
  name: finding.title,
  words: `${finding.id} ${finding.file} ${finding.rule} ${finding.kind} ${finding.severity} ${finding.verdict}`,
  head: () => rowHead(badge(finding.verdict === "CONFIRMED" ? finding.severity : finding.verdict), message(finding.heading), anchor(finding)),
  body: () => findingBody(finding),
});

/** @param {any} module */
const moduleRow = (module) => ({
  id: module.path,
  name: module.path,
  words: JSON.stringify(module.briefing?.[1] ?? ""),
  head: () => rowHead(null, h("code", {}, module.path), `${counted(module.files, "file")}, ${counted(module.lines, "line")}`),
  body: () => [
    h("p", {}, h("a", { href: to("map", { module: module.path }) }, "Show on the map"), module.card && [" · ", h("a", { href: `./${module.card}` }, "The whole card")]),
    h("div.briefing", {}, module.briefing?.slice(1).map(prose) ?? "This CID has no card for module."),
  ],
});

/**
 * @param {any} endpoint
 * @param {number} at
 */
const endpointRow = (endpoint, at) => ({
  id: `e${at}`,
  name: endpoint.path,
  words: [endpoint.badge, endpoint.noun, endpoint.access, endpoint.name, endpoint.handler, endpoint.guards, endpoint.requires].flat(2).join(" "),
  head: () => rowHead(
    badge(endpoint.badge),
    [h("code", {}, endpoint.path), " ", endpoint.access && badge(endpoint.access), " ", h("span.quiet", {}, [endpoint.name, endpoint.remark].filter(Boolean).join(": "))],
    anchor(endpoint.handler),
  ),
  body: () => facts({
    Declared: anchor(endpoint.declared),
    Service: endpoint.service,
    Guards: endpoint.guards.map((/** @type {string[]} */ [name, place, kind]) => h("div", {}, h("code", {}, name), " ", badge(kind), " ", anchor(place))),
    Requires: joined(endpoint.requires.map(code)),
    Middleware: joined(endpoint.middleware.map(code)),
    "Only if": joined(endpoint.conditions.map(code)),
  }),
});

/** How many endpoints there are, and how many of them a stranger can use. */
function endpointNote() {
  const { served, apart, access } = data.endpoint_totals;
  const sentences = [served.length && `The code serves ${served.join(", ")}.`, access && `Access: ${access}.`, apart.length && `Counted apart: ${apart.join(", ")}.`];
  return sentences.filter(Boolean).join(" ");
}

/** @param {any} variable */
const variableRow = (variable) => ({
  id: variable.name,
  name: variable.name,
  words: `${variable.secret ? "secret" : ""} ${variable.reads.map((/** @type {any} */ at) => at.file).join(" ")}`,
  head: () => rowHead(null, [h("code", {}, variable.name), " ", variable.secret && badge("secret"), " ", variable.required && badge("required")], variable.reads[0] ? anchor(variable.reads[0]) : "not read"),
  body: () => facts({ Default: variable.default && h("code", {}, variable.default), Read: joined(variable.reads.map(anchor)), Declared: joined(variable.declared.map(anchor)) }),
});

/** @param {any} change */
const commit = (change) => [h("code", {}, change.commit.slice(0, 8)), ` of ${change.date}`];

/** @param {any} mechanism */
const mechanismRow = (mechanism) => ({
  id: mechanism.id,
  name: mechanism.name,
  words: `${mechanism.category} ${mechanism.kind} ${plainText(mechanism.purpose)} ${mechanism.anchors[0].file} ${mechanism.tags} ${mechanism.guarantees}`,
  head: () => rowHead(badge(mechanism.category), message(mechanism.heading), anchor(mechanism.anchors[0])),
  body: () => [
    excerpt(mechanism.anchors[0], 3),
    facts({
      Purpose: [message(mechanism.evidence === "unknown" ? mechanism.does : mechanism.purpose), " ", badge(mechanism.evidence), " ", mechanism.basis && (mechanism.basis.anchor ? anchor(mechanism.basis.anchor) : commit(mechanism.basis))],
      Guarantees: mechanism.guarantees.join(", "),
      "Also at": joined(mechanism.anchors.slice(1).map(anchor)),
      "Used by": mechanism.consumers.map((/** @type {any} */ by) => h("div", {}, h("code", {}, by.name), " ", anchor(by.anchor))),
      Fixes: mechanism.failures.map((/** @type {any} */ fix) => h("div", {}, `${fix.subject} (`, commit(fix), ")")),
    }),
  ],
});

/** @param {any} decision */
const decisionRow = (decision) => ({
  id: decision.id,
  name: decision.title,
  words: `${decision.confidence} ${decision.anchor.file} ${decision.evidence.map((/** @type {any} */ by) => plainText(by.text)).join(" ")}`,
  head: () => rowHead(badge(decision.confidence), message(decision.heading), anchor(decision.anchor)),
  body: () => decision.evidence.map((/** @type {any} */ by) => h("blockquote", {}, message(by.text), " ", by.anchor ? anchor(by.anchor) : by.commit && commit(by))),
});

/** @param {any} claim */
const claimRow = (claim) => ({
  id: claim.id,
  name: claim.text,
  words: `${claim.id} ${claim.grade}`,
  head: () => rowHead(badge(claim.grade), message(claim.heading), claim.anchors[0] && anchor(claim.anchors[0])),
  body: () => facts({
    Recorded: `${claim.id}, as ${claim.recorded.grade}, by ${claim.recorded.by}, ${claim.recorded.at}`,
    "It first said": claim.text !== claim.recorded.text && claim.recorded.text,
    Anchors: claim.anchors.map((/** @type {any} */ at, /** @type {number} */ index) => h("div", {}, anchor(at), " ", h("code", {}, claim.recorded.anchors[index].quote))),
    "Rests on": claim.recorded.rests_on.join(", "),
    "Weakest link": claim.weakest_link,
    Downgrades: claim.downgrades.map((/** @type {any} */ by) => h("div", {}, `${by.weak_link} `, h("code", {}, by.measurement.command), h("pre", {}, by.measurement.output))),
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
    { view: "endpoints", title: "Endpoints", rows: data.endpoints.map(endpointRow), note: endpointNote() },
    { view: "variables", title: "Variables", rows: data.env.map(variableRow), note: "What the code reads from its environment, and what is declared for it." },
    { view: "findings", title: "Findings", rows: gravestFirst().map(findingRow), note: "The gravest first. Each has been argued against: one that is dropped is true, and does no harm." },
    { view: "mechanisms", title: "Mechanisms", rows: data.mechanisms.map(mechanismRow), note: "What happens indirectly, and is easily lost in a rewrite. The riskiest first." },
    { view: "decisions", title: "Decisions", rows: data.decisions.map(decisionRow), note: "Why it is this way, from documents, comments, commits and patterns." },
    { view: "claims", title: "Claims", rows: (part("claims") ?? []).map(claimRow), note: "What people and agents have recorded. Each has the grade of its weakest link." },
  ];
}

export function gates() {
  const { status, gates: all, stale_documents: stale = [], changed_claims: claims = [] } = part("verification");
  const rows = all.map((/** @type {any} */ gate) => [`${gate.gate} ${gate.name}`, badge(gate.status), gate.against_source, gate.rederived, gate.not_checked]);
  /** @type {[string, string[]][]} */
  const details = [...all.map((/** @type {any} */ gate) => [`Gate ${gate.gate}: ${gate.name}`, gate.details]), ["Stale files", stale], ["Claims whose source has changed", claims]];
  return [
    h("h1", {}, "Gates ", badge(status)),
    h("p.quiet", {}, "The gates hold the Markdown of this CID against the source. One that is unverifiable had nothing to check. ", code("coderec verify"), " runs them again."),
    table(["Gate", "Status", "Checked against source", "Re-derived", "Not checked"], rows),
    details.filter(([, lines]) => lines.length).map(([title, lines]) => [h("h2", {}, title), h("ul", {}, lines.map((line) => h("li", {}, line)))]),
  ];
}
