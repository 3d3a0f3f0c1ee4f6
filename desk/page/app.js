// The frame around the screens: which one is shown, and the news that all of them follow.

import { mount as accounts } from "./accounts/screen.js";
import { call, takeToken } from "./api.js";
import { fill, fillIfChanged, h } from "./dom.js";
import { mount as outbox } from "./outbox/screen.js";
import { mount as plugins } from "./plugins/screen.js";
import { mount as shop } from "./shop/screen.js";
import { failed, loading, withCode } from "./states.js";

/**
 * @typedef {object} Overview
 * @property {boolean} isDemo
 * @property {boolean} isReadOnly
 * @property {boolean} sendsByItself
 * @property {boolean} hasAccounts
 * @property {boolean} hasShop
 * @property {number} waiting
 * @property {number} outboxRevision
 * @property {number} pluginsNeedingAttention
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Screen
 * @property {(overview: Overview) => unknown} [refresh] Called every few seconds. It must keep the focus and any edit.
 * @property {(path: string[]) => unknown} [go] Called when the address changes within the screen, as in `#/shop/a/b`.
 */

/** @typedef {(root: HTMLElement, overview: Overview, path: string[]) => Screen} Mount */

/** @type {Record<string, {title: string, mount: Mount}>} */
const SCREENS = {
  outbox: { title: "Outbox", mount: outbox },
  shop: { title: "Shop", mount: shop },
  accounts: { title: "Accounts", mount: accounts },
  plugins: { title: "Plugins", mount: plugins },
};
const PAUSE_MS = 2000;

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const [main, nav, marks, notices] = ["main", "nav", "#marks", "#notices"].map(part);
const links = Object.keys(SCREENS).map((name) => ({ name, link: h("a", { href: `#/${name}` }) }));

/** Screens stay alive when they are left, so that no edit is lost. @type {Map<string, {root: HTMLElement, screen: Screen}>} */
const mounted = new Map();
/** @type {Overview | undefined} */
let overview;
let current = "";

function pathInAddress() {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

function route() {
  if (!overview) return;
  const [wanted = "", ...rest] = pathInAddress();
  const isKnown = Object.hasOwn(SCREENS, wanted);
  const path = isKnown ? rest : [];
  current = isKnown ? wanted : overview.hasAccounts ? "outbox" : "accounts";
  const known = mounted.get(current);
  const root = known?.root ?? h("div", { class: `screen ${current}` });
  const isBack = !root.isConnected;
  if (isBack) fill(main, root);
  if (known) known.screen.go?.(path);
  else mounted.set(current, { root, screen: SCREENS[current].mount(root, overview, path) });
  if (isBack) known?.screen.refresh?.(overview);
  showFrame(overview);
}

/** @param {Overview} overview */
function showFrame({ waiting, pluginsNeedingAttention, hasShop, isDemo, isReadOnly, sendsByItself, warnings }) {
  /** @type {Record<string, number>} */
  const counts = { outbox: waiting, plugins: pluginsNeedingAttention };
  if (!nav.hasChildNodes())
    fill(
      nav,
      links.map(({ link }) => link),
    );
  for (const { name, link } of links) {
    link.hidden = name === "shop" && !hasShop;
    link.ariaCurrent = name === current ? "page" : null;
    const tone = name === "outbox" ? "accent" : "warn";
    const count =
      counts[name] > 0 &&
      h(
        "span",
        { class: `badge ${tone}` },
        counts[name].toLocaleString(),
        h("span", { class: "visually-hidden" }, " waiting"),
      );
    fillIfChanged(link, SCREENS[name].title, count);
  }
  setTitle(`${waiting ? `(${waiting}) ` : ""}${SCREENS[current].title} · mailbay`);
  fillIfChanged(
    marks,
    isDemo && h("span", { class: "badge warn" }, "Demo: nothing is sent"),
    isReadOnly && h("span", { class: "badge warn" }, "Read-only"),
    sendsByItself && !isReadOnly && h("span", { class: "badge" }, "Mail can leave without approval"),
  );
  fillIfChanged(
    notices,
    warnings.map((warning) => h("div", { class: "notice warn" }, h("p", {}, withCode(warning)))),
  );
}

/** @param {string} title */
function setTitle(title) {
  if (document.title !== title) document.title = title;
}

async function follow() {
  await catchUp().catch(reportError);
  setTimeout(follow, PAUSE_MS);
}

async function catchUp() {
  try {
    overview = /** @type {Overview} */ (await call("overview"));
  } catch (error) {
    setTitle("Not connected · mailbay");
    if (!current) fillIfChanged(main, h("h1", {}, "The desk is closed"));
    return fillIfChanged(notices, failed(error));
  }
  if (!current) return route();
  showFrame(overview);
  mounted.get(current)?.screen.refresh?.(overview);
}

fill(main, loading("Opening the desk…"));
takeToken();
addEventListener("hashchange", () => {
  takeToken();
  route();
});
follow();
