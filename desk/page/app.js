// The frame around the screens: which one is shown, and the news that all of them follow.

import { mount as accounts } from "./accounts/screen.js";
import { call, takeToken } from "./api.js";
import { fill, h } from "./dom.js";
import { mount as outbox } from "./outbox/screen.js";
import { mount as plugins } from "./plugins/screen.js";
import { mount as shop } from "./shop/screen.js";
import { failed } from "./states.js";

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

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
const notices = /** @type {HTMLElement} */ (document.querySelector("#notices"));

/** Screens stay alive when they are left, so that no edit is lost. @type {Map<string, {root: HTMLElement, screen: Screen}>} */
const mounted = new Map();
/** @type {Overview | undefined} */
let overview;
let current = "";

function route() {
  if (!overview) return;
  const [wanted = "", ...path] = location.hash.slice(2).split("/").map(decodeURIComponent);
  current = wanted in SCREENS ? wanted : overview.hasAccounts ? "outbox" : "accounts";
  const known = mounted.get(current);
  const root = known?.root ?? h("div", { class: `screen ${current}` });
  fill(main, root);
  if (known) known.screen.go?.(path);
  else mounted.set(current, { root, screen: SCREENS[current].mount(root, overview, path) });
  const shown = Object.entries(SCREENS).filter(([name]) => name !== "shop" || overview?.hasShop);
  fill(
    nav,
    shown.map(([name, { title }]) => h("a", { href: `#/${name}`, "aria-current": name === current && "page" }, title)),
  );
}

async function follow() {
  try {
    overview = /** @type {Overview} */ (await call("overview"));
    fill(notices);
    if (current) mounted.get(current)?.screen.refresh?.(overview);
    else route();
  } catch (error) {
    fill(notices, failed(error));
  }
  setTimeout(follow, PAUSE_MS);
}

takeToken();
addEventListener("hashchange", () => {
  takeToken();
  route();
});
follow();
