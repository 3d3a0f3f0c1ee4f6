// The parts that the forms share.

import { fill, h } from "../dom.js";
import { failed } from "../states.js";

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {string | null} [hint]
 * @property {string | null} [default]
 * @property {boolean} [isRequired]
 * @property {boolean} [isUsual]
 */

let count = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string | null} [hint]
 */
export function labelled(label, control, hint) {
  control.id = `account-field-${++count}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    !!hint && h("span", { class: "hint", id: `${control.id}-hint` }, hint),
  );
}

/** @param {import("../dom.js").Attributes} [attributes] */
export function input(attributes) {
  return h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * Left out when it would hold nothing.
 * @param {string} summary
 * @param {HTMLElement[]} fields
 */
export function more(summary, fields) {
  return fields.length > 0 && h("details", {}, h("summary", {}, summary), h("div", { class: "fields" }, fields));
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [look]
 */
export function button(text, onclick, look) {
  return h("button", { type: "button", class: look, onclick }, text);
}

/**
 * A form that runs once at a time, and keeps what was typed when it fails.
 * @param {object} parts
 * @param {(HTMLElement | false)[]} parts.fields
 * @param {string} parts.action
 * @param {HTMLElement[]} parts.others More buttons.
 * @param {string} parts.busy What it says meanwhile.
 * @param {(status: HTMLElement) => Promise<void>} parts.run
 */
export function form({ fields, action, others, busy, run }) {
  const [status, problem] = [h("div", { role: "status" }), h("div")];
  const submit = h("button", { class: "primary" }, action);
  /** @param {boolean} isBusy */
  const mark = (isBusy) => {
    submit.ariaDisabled = String(isBusy);
    for (const other of others) other.hidden = isBusy;
    fill(status, isBusy && h("p", { class: "muted" }, busy));
  };
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled === "true") return;
    fill(problem);
    mark(true);
    await run(status).catch((error) => fill(problem, failed(error)));
    if (status.contains(document.activeElement)) submit.focus();
    mark(false);
  };
  return h(
    "form",
    { class: "stack", onsubmit },
    fields,
    problem,
    status,
    h("div", { class: "actions" }, submit, others),
  );
}

/** @param {HTMLElement} within */
export function focusFirst(within) {
  const controls = /** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll("input:not([type=radio]), select"));
  [...controls].find((control) => control.checkVisibility())?.focus();
}
