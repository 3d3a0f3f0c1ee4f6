// Mails that triage gives a page at a time, kept up to date without disturbing whoever reads them.

import { call } from "../api.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { loading } from "../states.js";
import { decisions } from "./case.js";
import { card } from "./mail.js";
import { poller } from "./poller.js";

/** @typedef {import("./mail.js").Mail} Mail */

/**
 * @param {"list" | "history"} command
 * @param {object} question
 * @param {HTMLElement} none What to show if there is no mail.
 */
export function list(command, question, none) {
  const waiting = loading("Loading the mail…");
  const items = h("ul", { class: "plain stack" });
  const more = h("button", { type: "button", hidden: true, onclick: showOlder }, "Show older mail");
  const { refresh, trouble } = poller(load, waiting);
  /** @type {Map<string, {json: string, item: HTMLElement}>} */
  const shown = new Map();
  const news = h("div", { class: "slot", tabindex: -1 });
  const doubts = h("div", { class: "slot" });
  /** @type {import("./case.js").Around} */
  const around = {
    categories: async () => (await call("shop/report", { days: 1, polls: true })).categories,
    onDone(message) {
      fill(news, h("p", { class: "notice good" }, message));
      news.focus();
      refresh();
    },
  };
  let pages = 1;
  none.hidden = true;

  function showOlder() {
    pages += 1;
    refresh();
  }

  async function load() {
    /** @type {Map<string, Mail>} */
    const mails = new Map();
    let after = null;
    for (let page = 0; page < pages && (page === 0 || after); page++) {
      /** @type {{mails: Mail[], next: string | null, warnings?: string[]}} */
      const answer = await call(`shop/${command}`, { ...question, after });
      for (const mail of answer.mails) mails.set(mail.id, mail);
      after = answer.next;
      const warnings = answer.warnings?.map((warning) => h("p", { class: "notice warn" }, warning));
      if (page === 0) fillIfChanged(doubts, warnings);
    }
    const lastSeen = items.lastElementChild;
    show([...mails.values()].sort((one, other) => other.receivedMs - one.receivedMs));
    if (document.activeElement === more) lastSeen?.nextElementSibling?.querySelector("h3")?.focus();
    [none.hidden, more.hidden] = [mails.size > 0, !after];
  }

  /** @param {Mail[]} mails */
  function show(mails) {
    const ids = new Set(mails.map(({ id }) => id));
    for (const [id, { item }] of shown) if (!ids.has(id) && shown.delete(id)) item.remove();
    /** @type {HTMLElement | undefined} */
    let previous;
    for (const mail of mails) {
      const [json, old] = [JSON.stringify(mail), shown.get(mail.id)];
      const item = old?.json === json ? old.item : card(mail, command === "history", decisions(mail, around));
      if (old && old.item !== item) replace(old.item, item);
      else if (!old && previous) previous.after(item);
      else if (!old) items.prepend(item);
      shown.set(mail.id, { json, item });
      previous = item;
    }
  }

  return { element: h("div", { class: "stack" }, trouble, news, doubts, waiting, none, items, more), refresh };
}

/**
 * Keeps open what was open, and the focus in its place.
 * @param {HTMLElement} old
 * @param {HTMLElement} item
 */
function replace(old, item) {
  /** @param {HTMLElement} within */
  const stops = (within) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll("h3, a, summary")]);
  /** @param {HTMLElement} stop */
  const name = (stop) => stop.ariaLabel ?? stop.textContent;
  const focused = stops(old).find((stop) => stop === document.activeElement);
  const wereOpen = [...old.querySelectorAll("details")].map(({ open }) => open);
  item.querySelectorAll("details").forEach((details, index) => (details.open = wereOpen[index] ?? false));
  old.replaceWith(item);
  if (focused)
    (stops(item).find((stop) => name(stop) === name(focused)) ?? stops(item)[0]).focus({ preventScroll: true });
}
