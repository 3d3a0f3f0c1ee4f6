// Granting and removing a plugin. Each asks first, and gives what to tell the person if it was done.

import { call } from "../api.js";
import { confirmed } from "../confirm.js";
import { h } from "../dom.js";
import { revealed } from "../words.js";

/** @typedef {import("./screen.js").Plugin} Plugin */

/** @param {Plugin} plugin */
export async function allow({ name, hash, asks = [], accounts }) {
  const choices = (accounts ?? []).map((account) => ({
    ...account,
    box: h("input", { type: "checkbox", checked: account.isGranted }),
  }));
  const isLimited = choices.some((it) => it.isGranted) && choices.some((it) => !it.isGranted);
  const [all, some] = [!isLimited, isLimited].map((checked) =>
    h("input", { type: "radio", name: "accounts", checked }),
  );
  const boxes = h(
    "div",
    { class: "notice", hidden: !isLimited },
    choices.map(({ name, reach, box }) =>
      h("label", { class: "choice" }, box, h("span", {}, name, " ", h("span", { class: "hint" }, reach.join(", ")))),
    ),
  );
  const details = [
    h("p", {}, "Allow it only if you trust whoever made it. It will be able to:"),
    h(
      "ul",
      { class: "asks" },
      asks.map(({ text }) => h("li", {}, revealed(text))),
    ),
    choices.length > 0 &&
      h(
        "fieldset",
        { onchange: () => (boxes.hidden = all.checked) },
        h("legend", {}, "For which accounts?"),
        h("label", { class: "choice" }, all, "All, and those that you add later"),
        h("label", { class: "choice" }, some, "Only some"),
        boxes,
      ),
  ];
  if (!(await confirmed(`Allow ${name}?`, details, "Allow"))) return;
  const chosen = choices.filter(({ box }) => some.checked && box.checked).map((account) => account.name);
  // To the server, no account means all of them.
  if (some.checked && chosen.length === 0) throw new Error("No account was ticked, so nothing has changed.");
  await call(`plugins/${encodeURIComponent(name)}/allow`, { hash, accounts: chosen });
  return `${name} is allowed${chosen.length ? ` for ${chosen.join(", ")}` : ""}.`;
}

/** @param {Plugin} plugin */
export async function remove({ name, path }) {
  const details = h(
    "p",
    {},
    "This takes back all that it was allowed, and deletes ",
    h("code", {}, revealed(path ?? "")),
    " and any other file of this plugin.",
  );
  if (!(await confirmed(`Remove ${name}?`, details, "Remove", "danger"))) return;
  await call(`plugins/${encodeURIComponent(name)}/remove`, {});
  return `${name} is removed.`;
}
