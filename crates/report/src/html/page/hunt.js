// The report of a hunt.

import { rowHead } from "./cid.js";
import { anchor, badge, counted, data, facts, h, joined, message, number, part, table, to } from "./dom.js";
import { rowList } from "./lists.js";
import { excerpt } from "./source.js";

const SEVERITIES = ["critical", "high", "medium", "low"];
const VERDICTS = { confirmed: "Confirmed", disputed: "Disputed", "doc-drift": "Doc drift", open: "Open questions", documented: "Documented", resolved: "Resolved", refuted: "Refuted" };

/** @param {any} finding */
const bugRow = (finding) => ({
  id: finding.fingerprint,
  name: finding.title,
  words: `${finding.id} ${finding.fingerprint} ${finding.file} ${finding.rule} ${finding.category} ${finding.severity}`,
  head: () => rowHead(badge(finding.severity), message(finding.heading), finding.file ? anchor(finding) : "in the browser"),
  body: () => [
    (finding.file && excerpt(finding, 3)) || h("pre", {}, finding.evidence),
    facts({
      Impact: message(finding.impact),
      Fix: message(finding.fix),
      Related: joined(finding.related.map(anchor)),
      Verification: message(finding.verification),
      Judges: finding.judgements.map((/** @type {any} */ by) => h("blockquote", {}, badge(by.verdict), ` ${by.text} (inferred by ${by.model}) `, anchor(by.anchor))),
      Rule: [finding.rule, finding.id, finding.fingerprint].filter(Boolean).join(", "),
    }),
  ],
});

/** @param {string} verdict */
const having = (verdict) => /** @type {any[]} */ (data.hunt.findings).filter((finding) => finding.verdict === verdict).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

/** @returns {import("./lists.js").List[]} */
export const huntLists = () => [
  ...Object.entries(VERDICTS).map(([view, title]) => ({ view, title, rows: having(view).map(bugRow) })),
  { view: "candidates", title: "Candidates", rows: data.hunt.candidates.map(bugRow), note: "A rule suspects these, and no judge has heard them." },
];

/** @param {Record<string, string>} params */
export function huntSummary({ id }) {
  const { hunt } = data;
  const confirmed = having("confirmed");
  const tiles = SEVERITIES.map((severity) => h("a", { href: to("confirmed", { q: severity }) }, h("strong", {}, number(confirmed.filter((bug) => bug.severity === severity).length)), badge(severity)));
  const grave = confirmed.filter((finding) => finding.severity !== "low").map(bugRow);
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
      Commands: hunt.signals.map((/** @type {any} */ signal) => h("div", {}, h("code", {}, signal.command), " ", badge(signal.status))),
      Candidates: hunt.candidate_count > 0 && `${number(hunt.candidate_count)} that only a judge could confirm`,
      Gaps: hunt.gaps.map((/** @type {string} */ gap) => h("div", {}, gap)),
    })),
    load && [
      h("h2", {}, load.url),
      table(["First byte, ms", "DOM ready, ms", "Loaded, ms", "Requests", "Bytes"], [[load.first_byte_ms, load.dom_ready_ms, load.loaded_ms, load.requests, load.bytes]]),
      h("img.card", { src: `data:image/png;base64,${part("screenshot")}`, alt: "The page once it had loaded" }),
    ],
  ];
}
