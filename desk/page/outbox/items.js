// What the server says of an item, and the same in plain words.

import { call } from "../api.js";
import { h } from "../dom.js";
import { revealed } from "../words.js";

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} version Changes with every edit.
 * @property {"held" | "failed" | "unknown" | "sending" | "sent" | "rejected"} status
 * @property {"one-click"} [kind]
 * @property {string} accountName
 * @property {string[]} to
 * @property {string | null} subject None once its content is erased.
 * @property {string | null} snippet
 * @property {string} createdAt
 * @property {string} updatedAt
 * @property {string} [reason]
 * @property {string[]} [warnings]
 */

/**
 * @typedef {object} Content
 * @property {string[]} [from]
 * @property {string[]} [cc]
 * @property {string[]} [replyTo]
 * @property {string[] | null} bcc
 * @property {string | null} text
 * @property {{document: string, links: string[], remotePictures: string[]} | null} html
 * @property {{id: string, filename: string, size: number}[]} attachments
 * @property {{from: string, subject: string, text: string, attachments?: string[], category?: string} | null} original
 * @property {{kind: string, text: string}[]} oddities
 * @property {{at: string, by: string, event: string}[]} audit
 * @property {boolean} canEdit
 */

/** @typedef {Row & Content} Mail */
/** @typedef {{tone: string, text: string}} Outcome */

const STATUSES = {
  held: { label: "Waiting", tone: "accent" },
  failed: { label: "Not sent", tone: "bad" },
  unknown: { label: "May have been sent", tone: "warn" },
  sending: { label: "Sending", tone: "accent" },
  sent: { label: "Sent", tone: "good" },
  rejected: { label: "Rejected", tone: "" },
};

/** The outbox words these for whoever writes the settings. @type {[RegExp, string][]} */
const PLAINER = [
  [/^SEND_REAL_EMAILS is not true.*/, "All mail waits for your approval before it leaves."],
  [/ is not in MAILBAY_ALLOWED_RECIPIENTS\.$/, " is not among those who get mail without your approval."],
  [/^MAILBAY_ALLOWED_RECIPIENTS is set, so/, "Only listed people get mail without your approval, so"],
  [/ \(MAILBAY_SENDS_PER_HOUR\)/, ""],
];

/** @param {Row} row */
export const canBeDecided = ({ status }) => status === "held" || status === "failed";

/** @param {Row} row */
export const isFinished = ({ status }) => status === "sent" || status === "rejected";

/** @param {Row} row */
export const plainReason = ({ reason = "" }) => PLAINER.reduce((text, [from, to]) => text.replace(from, to), reason);

/** @param {Row} row */
export function badge({ status }) {
  return h("span", { class: `badge ${STATUSES[status].tone}` }, STATUSES[status].label);
}

/** @param {Row} row */
export function titleOf({ subject }) {
  return subject === null ? "(Content erased)" : subject.trim() || "(No subject)";
}

/** @param {string[]} addresses */
export function people(addresses) {
  return addresses.flatMap((address, index) => [index > 0 && ", ", revealed(address)]);
}

/**
 * @param {string} id
 * @returns {Promise<Mail>}
 */
export const fetchMail = (id) => call(`outbox/${encodeURIComponent(id)}`);

/**
 * Sends this very version, or nothing.
 * @param {Mail} shown
 * @returns {Promise<Outcome & {row: Row}>}
 */
export async function approve(shown) {
  /** @type {Row & {wasWaiting: boolean}} */
  const row = await call(`outbox/${shown.id}/approve`, { version: shown.version });
  const [name, label] = [`“${titleOf(shown)}”`, STATUSES[row.status].label.toLowerCase()];
  if (!row.wasWaiting || row.version !== shown.version || row.status === "rejected") {
    const edited = row.version === shown.version ? "" : "edited and ";
    return { row, tone: "warn", text: `${name} was already ${edited}decided elsewhere: ${label}.` };
  }
  const remarks = [row.reason, ...(row.warnings ?? []).filter((it) => !shown.warnings?.includes(it))].filter(Boolean);
  if (row.status === "sent")
    return { row, tone: remarks.length ? "warn" : "good", text: [`Sent ${name}.`, ...remarks].join(" ") };
  return { row, tone: STATUSES[row.status].tone, text: [`${name}: ${label}.`, ...remarks].join(" ") };
}
