// The form in which a mail's recipients, subject and text are changed.

import { h } from "../dom.js";

/** @typedef {import("./items.js").Mail} Mail */
/** @typedef {ReturnType<typeof editor>} Editor */

const LABELS = { to: "To", cc: "Cc", bcc: "Bcc", subject: "Subject", text: "Text" };

/**
 * @param {Mail} mail
 * @returns {Record<string, string>}
 */
function valuesOf({ to, cc, bcc, subject, text }) {
  return {
    to: to.join(", "),
    cc: cc?.join(", ") ?? "",
    bcc: bcc?.join(", ") ?? "",
    subject: subject ?? "",
    text: text ?? "",
  };
}

/**
 * @param {Mail} mail
 * @param {{save: () => unknown, cancel: () => unknown}} on
 */
export function editor(mail, on) {
  const fields = Object.entries(LABELS).map(([name, label]) => {
    const input =
      name === "text"
        ? h("textarea", { rows: 12, dir: "auto" })
        : h("input", { autocomplete: "off", spellcheck: String(name === "subject") });
    input.value = valuesOf(mail)[name];
    return { name, label, input };
  });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    on.save();
  };
  const form = h(
    "form",
    { class: "card stack", "aria-label": "Edit the mail", onsubmit },
    fields.map(({ label, input }) => h("label", { class: "field" }, label, input)),
    h(
      "p",
      { class: "hint" },
      "Put commas between addresses. Saving sends nothing.",
      mail.html && " If you change the text, the mail loses its formatting.",
    ),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Save"),
      h("button", { type: "button", onclick: on.cancel }, "Discard changes"),
    ),
  );
  return {
    form,
    focus() {
      const text = form.querySelector("textarea");
      text?.setSelectionRange(0, 0);
      text?.focus();
    },
    /**
     * Only what differs, so that a mail whose text is untouched keeps its HTML.
     * @param {Mail} base
     */
    changesFrom(base) {
      const changed = fields.filter(({ name, input }) => input.value !== valuesOf(base)[name]);
      return Object.fromEntries(
        changed.map(({ name, input }) => [name, name === "subject" || name === "text" ? input.value : [input.value]]),
      );
    },
  };
}
