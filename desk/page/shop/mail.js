// One handled mail: who wrote what, what triage did, and how the reply and the notice stand.

import { h } from "../dom.js";
import { revealed, when } from "../words.js";

/**
 * @typedef {object} Outgoing
 * @property {string} status The outbox's, or `skipped`.
 * @property {string} [outboxId]
 * @property {string | null} reason
 * @property {string | null} [text]
 */

/**
 * @typedef {object} Mail
 * @property {string} id
 * @property {number} receivedMs
 * @property {string} from
 * @property {string} customer
 * @property {string} subject
 * @property {string | null} text
 * @property {boolean} isCut
 * @property {string | null} category
 * @property {boolean} highPriority
 * @property {string | null} reason Why it was left to a person.
 * @property {Outgoing | null} reply
 * @property {Outgoing | null} notice
 * @property {{receivedMs: number, text: string | null}[]} [followUps] Only an open case has this.
 */

/** @type {Record<string, {words: string, tone?: string, link?: string}>} */
const STANDINGS = {
  held: { words: "Waits for approval", tone: "warn", link: "Review" },
  sending: { words: "Being sent", tone: "accent" },
  sent: { words: "Sent", tone: "good" },
  rejected: { words: "Rejected" },
  failed: { words: "Could not be sent", tone: "bad", link: "Review" },
  unknown: { words: "May not have been sent", tone: "bad", link: "Settle" },
  skipped: { words: "Not sent", tone: "bad" },
};

/** @param {string} address */
export function historyLink(address) {
  return `#/shop/customer/${encodeURIComponent(address)}`;
}

/**
 * @param {Mail} mail
 * @param {boolean} isInHistory
 * @param {HTMLElement} decisions
 */
export function card(mail, isInHistory, decisions) {
  const why = mail.followUps ? "Why it is open: " : "Why it was left: ";
  const customer = revealed(mail.customer);
  return h(
    "li",
    { class: "card stack tight" },
    h(
      "div",
      { class: "row spread" },
      h("h3", { tabindex: -1 }, mail.subject ? revealed(mail.subject) : "(no subject)"),
      h(
        "div",
        { class: "row" },
        mail.highPriority && h("span", { class: "badge bad" }, "High priority"),
        mail.category && h("span", { class: "badge" }, mail.category),
      ),
    ),
    h(
      "p",
      { class: "muted small" },
      isInHistory
        ? customer
        : h("a", { href: historyLink(mail.customer), title: "Show this customer's history" }, customer),
      mail.from !== mail.customer && [" (sent by ", revealed(mail.from), ")"],
      " · ",
      when(mail.receivedMs),
      ` · Case ${mail.id}`,
    ),
    mail.reason !== null && h("p", {}, h("strong", {}, why), revealed(sentence(mail.reason))),
    mail.text?.trim() ? words(mail.text.trim(), mail.isCut) : null,
    mail.followUps?.flatMap(({ receivedMs, text }) => [
      h("p", { class: "muted small" }, "The customer wrote again · ", when(receivedMs)),
      words(text?.trim() ?? "", false),
    ]),
    mail.notice && outgoing("Notice to the manager", mail.notice),
    mail.reply && outgoing("Reply", mail.reply),
    mail.reply?.text && h("details", {}, h("summary", {}, "Read the reply"), quote(mail.reply.text)),
    decisions,
  );
}

/**
 * A long mail is folded, so that the list stays easy to scan.
 * @param {string} text
 * @param {boolean} isCut
 */
function words(text, isCut) {
  const compact = text.replace(/(\r?\n\s*){2,}/g, "\n");
  if (compact.length <= 400 && compact.split("\n").length <= 6 && !isCut) return quote(compact);
  const rest = isCut && h("p", { class: "hint" }, "Only the beginning is kept here. Your mailbox has all of it.");
  return h("details", {}, h("summary", {}, "Read the mail"), quote(text), rest);
}

/** @param {string} text */
function quote(text) {
  return h("blockquote", { class: "text" }, revealed(text));
}

/**
 * @param {string} name
 * @param {Outgoing} mail
 */
function outgoing(name, { status, outboxId = "", reason }) {
  const { words, tone = "", link } = STANDINGS[status] ?? { words: status };
  const href = `#/outbox/${encodeURIComponent(outboxId)}`;
  return h(
    "p",
    { class: "row" },
    name,
    h("span", { class: `badge ${tone}` }, words),
    link && h("a", { href, "aria-label": `${link} the ${name.toLowerCase()}` }, link),
    tone === "bad" && reason && h("span", { class: "muted" }, revealed(sentence(reason))),
  );
}

/**
 * Triage's reasons are clauses, such as "it is an automatic reply".
 * @param {string} clause
 */
function sentence(clause) {
  const text = clause.replace(/^\p{Ll}+(?= )/u, (word) => word[0].toUpperCase() + word.slice(1));
  return text === "" ? "No reason was given." : /\p{Sentence_Terminal}$/u.test(text) ? text : `${text}.`;
}
