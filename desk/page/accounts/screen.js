// The accounts, and the way to add one.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { failed, loading, withCode } from "../states.js";
import { adding } from "./adding.js";
import { assistant } from "./assistant.js";
import { card } from "./card.js";
import { button, focusFirst } from "./forms.js";

/**
 * @typedef {object} Listing
 * @property {import("./card.js").Account[]} accounts
 * @property {{name: string, description: string}[]} providers
 * @property {string[]} passedOver
 * @property {object | null} assistantEntry
 */

/** While an account is being checked. Asking for the list makes no login. */
const SHORT_PAUSE_MS = 400;

/** @type {import("../app.js").Mount} */
export function mount(root, { isDemo }) {
  const [news, problem, panel] = [h("div", { role: "status", tabindex: -1 }), h("div"), h("div")];
  const [list, passed, connecting] = [h("div", { class: "stack" }), h("div", { class: "stack tight" }), h("div")];
  const add = button("Add an account", () => openForm(true), "primary");
  /** @type {Map<string, ReturnType<typeof card>>} */
  const cards = new Map();
  /** @type {Listing | undefined} */
  let listing;
  let [asked, shown, timer] = [0, 0, 0];

  /** @param {boolean} takesFocus */
  function openForm(takesFocus) {
    const cancel = () => {
      closeForm();
      add.focus();
    };
    fill(panel, adding(listing?.providers ?? [], added, cards.size > 0 ? cancel : undefined));
    add.hidden = true;
    if (takesFocus) focusFirst(panel);
  }

  function closeForm() {
    fill(panel);
    add.hidden = false;
  }

  /** @param {import("./login.js").Saved} saved */
  async function added({ name }) {
    const isFirst = [...cards.keys()].every((known) => known === name);
    await changed(`${name} is added.${isFirst ? " Next, connect an assistant." : ""}`);
    closeForm();
    if (isFirst) connecting.querySelector("details")?.setAttribute("open", "");
  }

  /** @param {string} [text] */
  async function changed(text) {
    await load();
    fill(news, !!text && h("p", { class: "notice good" }, text));
    // The button that had the focus may be gone.
    if (text) news.focus();
  }

  /** @param {Listing} present */
  function show(present) {
    const { accounts, passedOver, assistantEntry } = present;
    if (String(passedOver) !== String(listing?.passedOver)) {
      const notices = passedOver.map((warning) => h("p", { class: "notice warn" }, withCode(warning)));
      fill(passed, notices);
    }
    listing = present;
    for (const [name, { element }] of cards) {
      if (accounts.some((account) => account.name === name)) continue;
      element.remove();
      cards.delete(name);
    }
    accounts.forEach((account, index) => {
      const known = cards.get(account.name) ?? card(account, isDemo, changed);
      cards.set(account.name, known);
      known.update(account);
      if (!known.element.parentNode) list.insertBefore(known.element, list.children[index] ?? null);
    });
    if (assistantEntry && !connecting.firstChild) fill(connecting, assistant(assistantEntry));
    connecting.hidden = cards.size === 0;
    add.hidden = isDemo || panel.hasChildNodes();
    if (cards.size === 0 && !add.hidden) openForm(shown === 0);
  }

  async function load() {
    const turn = ++asked;
    try {
      /** @type {Listing} */
      const present = await call("accounts");
      if (turn < shown) return;
      fill(problem);
      show(present);
      shown = turn;
      clearTimeout(timer);
      const isChecking = present.accounts.some(({ check }) => !check);
      if (isChecking && root.isConnected) timer = window.setTimeout(load, SHORT_PAUSE_MS);
    } catch (error) {
      if (!problem.querySelector("button")) fill(problem, failed(error, load));
    }
  }

  add.hidden = true;
  fill(problem, loading("Loading the accounts…"));
  fill(
    root,
    h("div", { class: "row spread" }, h("h1", {}, "Accounts"), add),
    news,
    problem,
    panel,
    passed,
    list,
    connecting,
  );
  load();
  return { refresh: load, go: load };
}
