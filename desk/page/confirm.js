// Asks before something that cannot be undone.

import { h } from "./dom.js";

/**
 * The focus starts on the question, so that no stray key says yes.
 * @param {string} question
 * @param {import("./dom.js").Child | import("./dom.js").Child[]} details
 * @param {string} yes The words on the button that agrees.
 * @param {"primary" | "danger"} [tone]
 * @returns {Promise<boolean>}
 */
export function confirmed(question, details, yes, tone = "primary") {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h(
      "div",
      { class: "stack" },
      h("h2", { id: "question", tabindex: -1, autofocus: true }, question),
      details,
      h(
        "div",
        { class: "actions" },
        h("button", { type: "button", class: tone, onclick: () => dialog.close("yes") }, yes),
        h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
