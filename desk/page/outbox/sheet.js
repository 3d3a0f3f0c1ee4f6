// All that a person needs to decide on a mail: why it waits, what is odd, and the mail that it answers.

import { h } from "../dom.js";
import { revealed, when } from "../words.js";
import { badge, canBeDecided, isFinished, plainReason, titleOf } from "./items.js";
import { letter, text } from "./letter.js";

/** @typedef {import("./items.js").Mail} Mail */

/**
 * @param {Mail} mail
 * @param {HTMLElement} [body] What stands in the letter's place.
 */
export function sheet(mail, body = letter(mail)) {
  const odd = [...(isFinished(mail) ? [] : mail.oddities.map(({ text }) => text)), ...(mail.warnings ?? [])];
  return h(
    "article",
    { class: "stack" },
    h(
      "div",
      { class: "stack tight" },
      h("h2", { tabindex: -1 }, revealed(titleOf(mail))),
      h("p", { class: "row hint" }, badge(mail), h("span", {}, mail.accountName, " · ", when(mail.createdAt))),
    ),
    why(mail),
    odd.length > 0 &&
      h(
        "div",
        { class: "notice warn" },
        h("h3", {}, "Worth a look"),
        h(
          "ul",
          {},
          odd.map((line) => h("li", {}, revealed(line))),
        ),
      ),
    h("div", { class: "pair" }, body, mail.original && original(mail.original)),
    h(
      "details",
      {},
      h("summary", {}, "What has happened to it"),
      h(
        "ol",
        { class: "plain small" },
        mail.audit.map(({ at, by, event }) => h("li", {}, when(at), ` · ${event} by `, revealed(by))),
      ),
    ),
  );
}

/** @param {Mail} mail */
function why(mail) {
  const reason = revealed(plainReason(mail));
  /** @type {(tone: string, lead: string, advice?: string) => HTMLElement} */
  const notice = (tone, lead, advice) =>
    h("div", { class: `notice ${tone}` }, h("p", {}, h("strong", {}, lead), " ", reason), advice && h("p", {}, advice));
  if (mail.status === "unknown") {
    const advice = mail.kind
      ? "See whether the list still writes to you"
      : "Look in your Sent folder or ask the recipient";
    return notice(
      "warn",
      "mailbay cannot tell whether it arrived.",
      `${advice}, then say below what you found. Neither answer sends it.`,
    );
  }
  if (mail.status === "failed") return notice("bad", "It was not sent.");
  if (canBeDecided(mail)) return notice("", "Why it waits:");
  return Boolean(mail.reason) && h("p", { class: "muted" }, reason);
}

/** @param {NonNullable<Mail["original"]>} original */
function original({ from, subject, text: words, attachments, category }) {
  return h(
    "div",
    { class: "card stack original" },
    h(
      "div",
      {},
      h("h3", { class: "hint" }, "The mail that it answers or forwards"),
      h("p", {}, h("strong", {}, revealed(subject))),
      h("p", { class: "muted" }, revealed(from)),
      category && h("p", { class: "muted" }, "Sorted as ", revealed(category)),
      attachments && h("p", { class: "muted" }, "It came with ", revealed(attachments.join(", "))),
    ),
    text(words),
  );
}
