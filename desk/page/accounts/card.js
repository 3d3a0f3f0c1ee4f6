// One account: how it stands, its mirror, and what can be done with it.

import { call } from "../api.js";
import { confirmed } from "../confirm.js";
import { fill, h } from "../dom.js";
import { failed, withCode } from "../states.js";
import { counted, revealed, when } from "../words.js";
import { button, focusFirst } from "./forms.js";
import { signInAgain } from "./login.js";

/** @typedef {{message: string, suggestion: string}} Problem */

/**
 * @typedef {object} Account
 * @property {string} name
 * @property {string} provider
 * @property {string | null} address
 * @property {string | null} host
 * @property {boolean} isInEnvironment
 * @property {{status: string | null, at: string, warnings: string[], error: Problem | null, sendingError?: Problem} | null} check
 * @property {boolean} canBeMirrored
 * @property {{state: string, messages: number, waiting: number, attachmentsWaiting: number, bytes: number, reason?: string}} mirror
 * @property {string | null} mirrorNote
 */

/** @type {Record<string, [text: string, tone: string]>} */
const STATUSES = {
  connected: ["Connected", "good"],
  auth_failed: ["Login refused", "bad"],
  unreachable: ["Out of reach", "warn"],
  misconfigured: ["Settings need mending", "bad"],
};
/** @type {Record<string, string>} */
const MIRROR_STATES = { off: "off", filling: "filling", current: "up to date", stale: "behind" };

/**
 * @param {string} tone
 * @param {string[]} sentences
 */
function notice(tone, ...sentences) {
  const lines = sentences.map((sentence) => h("p", {}, withCode(sentence)));
  return h("div", { class: `notice ${tone}` }, lines);
}

/** @param {Account} account */
function standing({ name, provider, address, host, check }) {
  const [text, tone] = check ? (STATUSES[check.status ?? ""] ?? ["Not working", "bad"]) : ["Checking…", ""];
  const { error, sendingError, warnings = [] } = check ?? {};
  return [
    h(
      "div",
      { class: "row spread" },
      h("h2", {}, revealed(address ?? name)),
      h("span", { class: `badge ${tone}` }, text),
    ),
    h(
      "p",
      { class: "muted small" },
      [name, provider, host].filter(Boolean).join(" · "),
      check && [" · checked ", when(check.at)],
    ),
    error && notice(tone, error.message, error.suggestion),
    sendingError &&
      notice("warn", `Reading works, but sending does not. ${sendingError.message}`, sendingError.suggestion),
    ...warnings.map((warning) => notice("warn", warning)),
  ];
}

/** @param {Account} account */
function progress({ mirror: { state, messages, waiting, attachmentsWaiting, bytes, reason }, mirrorNote, check }) {
  const size = `${Math.max(0.1, bytes / 1e6).toLocaleString([], { maximumFractionDigits: 1 })} MB`;
  const facts = [
    `${counted(messages, "mail")}, ${size}.`,
    waiting > 0 && `${waiting.toLocaleString()} more to fetch.`,
    attachmentsWaiting > 0 && `The attachments of ${counted(attachmentsWaiting, "mail")} are yet to be read.`,
    state === "filling" && mirrorNote,
  ];
  const off = "A copy on this computer makes search fast, and works offline. It is not encrypted.";
  return [
    h("h3", {}, `Local copy: ${MIRROR_STATES[state]}`),
    state === "filling" &&
      h("progress", { "aria-label": "Mails copied", max: messages + waiting, value: waiting > 0 && messages }),
    h("p", { class: "hint" }, state === "off" ? off : facts.filter(Boolean).join(" ")),
    !!reason && !check?.error && h("p", { class: "hint" }, withCode(reason)),
  ];
}

/**
 * Its buttons and its form stay as they are when the account's news is shown.
 * @param {Account} account
 * @param {boolean} isDemo
 * @param {(news?: string) => Promise<void>} changed
 */
export function card(account, isDemo, changed) {
  const path = `accounts/${encodeURIComponent(account.name)}`;
  const [head, copy] = [h("div", { class: "stack tight" }), h("div", { class: "stack tight" })];
  const [login, problem] = [h("div"), h("div")];
  let [isBusy, shown] = [false, ""];

  /** @param {() => Promise<unknown>} work */
  const acting = (work) => async () => {
    if (isBusy) return;
    isBusy = true;
    fill(problem);
    await work().catch((error) => fill(problem, failed(error)));
    isBusy = false;
  };

  function closeLogin() {
    fill(login);
    actions.hidden = false;
    signIn.focus();
  }

  async function openLogin() {
    const done = () => {
      closeLogin();
      return changed(`The new login of ${account.name} is saved.`);
    };
    fill(login, await signInAgain(path, done, closeLogin));
    actions.hidden = true;
    login.querySelector("button")?.focus();
    focusFirst(login);
  }

  async function switchMirror() {
    const isOn = account.mirror.state === "off";
    const text = "The copy is deleted from this computer. The mail on the server is not touched.";
    if (!isOn && !(await confirmed(`Turn off the local copy of ${account.name}?`, text, "Turn it off"))) return;
    await call(`${path}/mirror`, { isOn });
    await changed();
  }

  async function remove() {
    const text = "Its login and its local copy are deleted from this computer. The mail on the server is not touched.";
    if (!(await confirmed(`Remove ${account.address ?? account.name}?`, text, "Remove the account"))) return;
    await call(`${path}/remove`, {});
    await changed(`${account.name} is removed.`);
  }

  const check = () => call(`${path}/check`, {}).then(() => changed());
  const [signIn, toggle] = [button("Sign in again", acting(openLogin)), button("", acting(switchMirror))];
  const removal = button("Remove", acting(remove), "danger");
  const actions = h("div", { class: "actions" }, signIn, button("Check again", acting(check)), removal);
  const mirror = h("div", { class: "mirror stack tight" }, copy, toggle);
  const fixed = h(
    "p",
    { class: "hint" },
    isDemo
      ? "The demo’s account is fixed. Start mailbay without the demo to use accounts of your own."
      : "It has settings in the environment that mailbay was started in. Those can be changed only there.",
  );

  /** @param {Account} present */
  function update(present) {
    account = present;
    if (shown === JSON.stringify(present)) return;
    shown = JSON.stringify(present);
    fill(head, standing(present));
    fill(copy, progress(present));
    signIn.className = present.check?.status === "auth_failed" ? "primary" : "";
    toggle.textContent = present.mirror.state === "off" ? "Turn on the local copy" : "Turn off the local copy";
    signIn.hidden = toggle.hidden = isDemo;
    removal.hidden = isDemo || present.isInEnvironment;
    fixed.hidden = !removal.hidden;
    mirror.hidden = !present.canBeMirrored || (isDemo && present.mirror.state === "off");
  }

  const parts = [head, fixed, actions, login, problem, mirror];
  return { element: h("section", { class: "card stack", "aria-label": account.name }, parts), update };
}
