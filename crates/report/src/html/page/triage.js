// The view in which people decide on findings. A decision is a draft in the browser until it is exported and imported.
//
// Each draft has a key of its own in the browser's storage, so two tabs cannot erase each other's. It also records the
// decision that it replaces, so it can never hide or overwrite one that was recorded later.

import { findingRow, openFindings } from "./cid.js";
import { code, counted, data, fill, h, part, store, stored, to } from "./dom.js";
import { listView } from "./lists.js";

/** @typedef {{ decision: string, why: string }} Choice */
/** @typedef {Choice & { replaces: Choice }} Draft */

const RULINGS = ["UNDECIDED", "FIX", "ACCEPT", "DEFER", "INVESTIGATE"];

/** @type {Record<string, [string, string]>} */
const recordedChoices = part("decisions") ?? {};

/**
 * The drafts that the browser would not store.
 * @type {Map<string, Draft | null>}
 */
const unstoredDrafts = new Map();

/**
 * Two findings of one name in different files may have the same id, one after the other.
 * @param {any} finding
 */
const draftKey = (finding) => `${data.key}:draft:${finding.id}:${finding.file}`;

/**
 * @param {any} finding
 * @returns {Choice}
 */
function recordedChoice(finding) {
  const [decision, why] = recordedChoices[finding.id] ?? ["UNDECIDED", ""];
  return { decision, why };
}

/**
 * A reason with no decision is not recorded, so it makes no difference.
 * @param {Choice} a
 * @param {Choice} b
 */
const isSameChoice = (a, b) => a.decision === b.decision && (a.why === b.why || a.decision === "UNDECIDED");

/**
 * @param {any} finding
 * @returns {Draft | null}
 */
const draftOf = (finding) => (unstoredDrafts.has(draftKey(finding)) ? (unstoredDrafts.get(draftKey(finding)) ?? null) : stored(draftKey(finding)));

/**
 * @param {any} finding
 * @param {Draft | null} draft
 */
function saveDraft(finding, draft) {
  if (store(draftKey(finding), draft)) unstoredDrafts.delete(draftKey(finding));
  else unstoredDrafts.set(draftKey(finding), draft);
}

/**
 * The draft that counts: one that was made on top of what is recorded now.
 * @param {any} finding
 */
function currentDraft(finding) {
  const draft = draftOf(finding);
  return draft && isSameChoice(draft.replaces, recordedChoice(finding)) ? draft : null;
}

/** The findings whose draft differs from what is recorded, each with that draft. */
function changedFindings() {
  return openFindings().flatMap((finding) => {
    const draft = currentDraft(finding);
    return draft && !isSameChoice(draft, recordedChoice(finding)) ? [{ finding, draft }] : [];
  });
}

function downloadDrafts() {
  const lines = changedFindings().map(({ finding, draft: { decision, why, replaces } }) => {
    const line = { type: "decision", id: finding.id, decision, why, finding: finding.title, file: finding.file, digest: finding.tracking.digest, replaces };
    return `${JSON.stringify(line)}\n`;
  });
  h("a", { href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })), download: "decisions.jsonl" }).click();
}

/**
 * @param {any} finding
 * @param {() => void} onchange
 */
function decisionForm(finding, onchange) {
  const shown = currentDraft(finding) ?? recordedChoice(finding);
  const outdated = currentDraft(finding) ? null : draftOf(finding);
  const notice = outdated && h("span.quiet.outdated", {}, `A different decision was recorded after your draft (${outdated.decision.toLowerCase()}${outdated.why && `: ${outdated.why}`}).`);
  const oninput = () => {
    saveDraft(finding, { decision: select.value, why: reason.value.trim().replace(/\s+/g, " "), replaces: recordedChoice(finding) });
    notice?.remove();
    onchange();
  };
  const options = RULINGS.map((value) => h("option", { value, selected: value === shown.decision }, value.toLowerCase()));
  const select = h("select", { "aria-label": `Decision on ${finding.id}`, oninput }, options);
  const reason = h("input", { value: shown.why, placeholder: "Why", "aria-label": `Reason for ${finding.id}`, oninput });
  return h("div.decide", {}, select, reason, h("a", { href: to("findings", { id: finding.id }) }, "Evidence"), notice);
}

/** @param {Record<string, string>} params */
export function triage(params) {
  // A draft that has been imported has done its job. Left in place, it would return if its decision were taken back.
  for (const finding of openFindings()) {
    const draft = draftOf(finding);
    if (draft && !currentDraft(finding) && isSameChoice(draft, recordedChoice(finding))) saveDraft(finding, null);
  }
  const button = h("button.main", { onclick: downloadDrafts });
  const warning = h("span.quiet", { role: "status" });
  const update = () => {
    const count = changedFindings().length;
    button.disabled = !count;
    button.textContent = `Export ${counted(count, "decision")}`;
    fill(warning, unstoredDrafts.size > 0 && "This browser does not keep them: export before you leave.");
  };
  update();
  const rows = openFindings().map((finding) => ({ ...findingRow(finding), head: () => [findingRow(finding).head(), decisionForm(finding, update)], body: undefined }));
  const note = ["Decide here, export, and then run ", code("coderec triage --import decisions.jsonl"), "."];
  const [title, lead, ...rest] = listView({ view: "triage", title: "Triage", rows, note }, params);
  return [title, lead, h("div.tools", {}, button, warning), rest];
}
