// Asking for a password or a sign-in, for a new account and for one whose login has stopped working.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { revealed } from "../words.js";
import { button, form, input, labelled, more } from "./forms.js";

/**
 * @typedef {object} Questions
 * @property {import("./forms.js").Field[]} ways The secrets of which one logs in.
 * @property {string | null} usualWay
 * @property {boolean} maySignIn
 * @property {boolean} hasClient
 * @property {import("./forms.js").Field[]} otherSecrets
 */

/** @typedef {{name: string}} Saved */

const BROWSER = "browser";
const MAX_FILE_BYTES = 65536;
/** @type {Record<string, string>} */
const SERVERS = { IMAP: "Incoming", SMTP: "Outgoing", HTTP: "Server", User: "User name" };

/** @param {[string, string][]} destinations */
export function servers(destinations) {
  const rows = destinations.flatMap(([label, value]) => [
    h("dt", {}, SERVERS[label] ?? label),
    h("dd", {}, revealed(value)),
  ]);
  return rows.length > 0 && h("dl", { class: "facts servers" }, rows);
}

/** @param {import("./forms.js").Field} field */
function secret({ key, label, hint, isRequired }) {
  const control = input({ type: "password", required: isRequired });
  return { key, control, isRequired, element: labelled(label, control, hint) };
}

/** @param {boolean} hasClient */
function client(hasClient) {
  const [id, password, file] = [input(), input({ type: "password" }), input({ type: "file", accept: ".json" })];
  const fields = [
    labelled("Client ID", id),
    labelled("Client secret", password, "If it has one"),
    labelled("Or Google’s JSON file", file, "Of an OAuth client of the type Desktop app"),
  ];
  const element = h(
    "div",
    { class: "stack" },
    h("p", {}, "The sign-in page opens in a new tab."),
    hasClient ? more("Use another OAuth client", fields) : fields,
  );
  const read = async () => {
    const bytes = await file.files?.[0]?.slice(0, MAX_FILE_BYTES).arrayBuffer();
    return { clientId: id.value, clientSecret: password.value, clientFile: bytes && [...new Uint8Array(bytes)] };
  };
  return { element, read };
}

/** @param {Questions} questions */
export function loginFields({ ways, usualWay, maySignIn, hasClient, otherSecrets }) {
  const [typed, others, oauth] = [ways.map(secret), otherSecrets.map(secret), client(hasClient)];
  const choices = [...ways, ...(maySignIn ? [{ key: BROWSER, label: "Browser sign-in" }] : [])];
  const chosen = h("div");
  let way = "";
  /** @param {string} key */
  const choose = (key) => {
    way = key;
    fill(chosen, key === BROWSER ? oauth.element : typed.find((field) => field.key === key)?.element);
  };
  choose(usualWay ?? (maySignIn ? BROWSER : ""));
  const radios = choices.map(({ key, label }) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "way", checked: key === way, onchange: () => choose(key) }),
      label,
    ),
  );
  const read = async () => {
    const given = [...typed.filter(({ key }) => key === way), ...others.filter(({ control }) => control.value)];
    const secrets = Object.fromEntries(given.map(({ key, control }) => [key, control.value]));
    return { secrets, ...(way === BROWSER && { signsIn: true, ...(await oauth.read()) }) };
  };
  return {
    fields: [
      radios.length > 1 && h("fieldset", {}, h("legend", {}, "Log in with"), radios),
      chosen,
      ...others.filter(({ isRequired }) => isRequired).map(({ element }) => element),
    ],
    rareFields: others.filter(({ isRequired }) => !isRequired).map(({ element }) => element),
    read,
  };
}

/**
 * Has the login tested and saved, and waits if the person must first sign in.
 * @param {string} path
 * @param {object} body
 * @param {HTMLElement} status
 * @returns {Promise<Saved>}
 */
export async function logIn(path, body, status) {
  const answer = await call(path, body);
  if (!answer.attempt) return answer;
  const attempt = `accounts/attempts/${answer.attempt}`;
  window.open(answer.signInPage, "_blank", "noopener");
  // For a browser that blocks the new tab.
  const link = h("a", { class: "button", href: answer.signInPage, target: "_blank" }, "Open the sign-in page");
  // If this fails, so does the wait, which tells why.
  const cancel = button("Cancel the sign-in", () => call(`${attempt}/cancel`, {}).catch(() => {}));
  fill(
    status,
    h(
      "div",
      { class: "notice accent" },
      h("p", {}, "Waiting for you to sign in, in the other tab."),
      h("div", { class: "actions" }, link, cancel),
    ),
  );
  return call(attempt);
}

/**
 * @param {string} path The account's.
 * @param {(saved: Saved) => unknown} done
 * @param {() => unknown} cancel
 */
export async function signInAgain(path, done, cancel) {
  /** @type {{destinations: [string, string][], login: Questions}} */
  const { destinations, login } = await call(`${path}/login`);
  const { fields, rareFields, read } = loginFields(login);
  return form({
    fields: [h("h3", {}, "Sign in again"), servers(destinations), ...fields, more("More", rareFields)],
    action: "Sign in",
    others: [button("Cancel", cancel)],
    busy: "Testing the login…",
    run: async (status) => void done(await logIn(`${path}/login`, await read(), status)),
  });
}
