// The report of a hunt.

import { rowHead } from "./cid.js";
import { anchor, badge, counted, data, facts, h, joined, message, number, table, to } from "./dom.js";
import { rowList } from "./lists.js";
import { excerpt } from "./source.js";

const SEVERITIES = ["critical", "high", "medium", "low"];
const VERDICTS = { confirmed: "Confirmed", disputed: "Disputed", "doc-drift": "Doc drift", open: "Open questions", documented: "Documented", resolved: "Resolved", refuted: "Refuted" };

/** @param {any} it */
const bugRow = (it) => ({
  id: it.fingerprint,
  name: it.title,
  words: `${it.id} ${it.fingerprint} ${it.file} ${it.rule} ${it.category} ${it.severity}`,
  head: () => rowHead(badge(it.severity), message(it.title), it.file ? anchor(it) : "in the browser"),
  body: () => [
    (it.file && excerpt(it, 3)) || h("pre", {}, it.evidence),
    facts({
      Impact: message(it.impact),
      Fix: message(it.fix),
      Related: joined(it.related.map(anchor)),
      Verification: message(it.verification),
      Judges: it.judgements.map((/** @type {any} */ by) => h("blockquote", {}, badge(by.verdict), ` ${by.text} (inferred by ${by.model}) `, anchor(by.anchor))),
      Rule: [it.rule, it.id, it.fingerprint].filter(Boolean).join(", "),
    }),
  ],
});

/** @param {string} verdict */
const having = (verdict) => /** @type {any[]} */ (data.hunt.findings).filter((it) => it.verdict === verdict).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

/** @returns {import("./lists.js").List[]} */
export const huntLists = () => [
  ...Object.entries(VERDICTS).map(([view, title]) => ({ view, title, rows: having(view).map(bugRow) })),
  { view: "candidates", title: "Candidates", rows: data.hunt.candidates.map(bugRow), note: "A rule suspects these, and no judge has heard them." },
];

/** @param {Record<string, string>} params */
export function huntSummary({ id }) {
  const { hunt } = data;
  const confirmed = having("confirmed");
  const tiles = SEVERITIES.map((it) => h("a", { href: to("confirmed", { q: it }) }, h("strong", {}, number(confirmed.filter((bug) => bug.severity === it).length)), badge(it)));
  const grave = confirmed.filter((it) => it.severity !== "low").map(bugRow);
  const load = hunt.browser;
  return [
    h("h1", {}, `Hunt of ${data.name}`),
    h("p.lead", {}, `${data.tally}.`),
    h("div.tiles", {}, tiles),
    grave.length > 0 && [h("h2", {}, "Confirmed, medium and above"), rowList(grave, 30, id)],
    h("h2", {}, "This run"),
    h("section.card", {}, facts({
      Scope: `${hunt.target}: ${counted(hunt.files, "source file")}, ${counted(hunt.lines, "line")}`,
      Status: hunt.status,
      Models: hunt.models.asked_for.length ? `${hunt.models.answered.join(", ") || "None"} answered, of ${hunt.models.asked_for.length} asked for` : "None",
      Commands: hunt.signals.map((/** @type {any} */ it) => h("div", {}, h("code", {}, it.command), " ", badge(it.status))),
      Candidates: hunt.candidate_count > 0 && `${number(hunt.candidate_count)} that only a judge could confirm`,
      Gaps: hunt.gaps.map((/** @type {string} */ it) => h("div", {}, it)),
    })),
    load && [
      h("h2", {}, load.url),
      table(["First byte, ms", "DOM ready, ms", "Loaded, ms", "Requests", "Bytes"], [[load.first_byte_ms, load.dom_ready_ms, load.loaded_ms, load.requests, load.bytes]]),
      h("img.card", { src: `data:image/png;base64,${data.screenshot}`, alt: "The page once it had loaded" }),
    ],
  ];
}
