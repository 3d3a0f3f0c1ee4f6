// What a person can do about a handled mail: close its case, or say how it should have been sorted.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { failed } from "../states.js";

/**
 * @typedef {object} Around
 * @property {() => Promise<string[]>} categories
 * @property {(message: string) => void} onDone
 */

/**
 * @param {import("./mail.js").Mail} mail
 * @param {Around} around
 */
export function decisions(mail, { categories, onDone }) {
  const problem = h("div", { class: "slot" });
  const category = h("select", { required: true });
  const priority = h(
    "select",
    {},
    h("option", { value: "null" }, "Leave as it is"),
    h("option", { value: "true" }, "High priority"),
    h("option", { value: "false" }, "Ordinary"),
  );
  let isBusy = false;

  /** @param {() => Promise<unknown>} work */
  async function attempt(work) {
    fill(problem);
    await work().catch((error) => fill(problem, failed(error)));
  }

  /** @type {(command: string, question: object) => Promise<void>} */
  async function decide(command, question) {
    if (isBusy) return;
    isBusy = true;
    await attempt(async () => onDone((await call(`shop/${command}`, { id: mail.id, ...question })).message));
    isBusy = false;
  }

  async function offerCategories() {
    const names = category.length > 0 ? [] : await categories();
    if (names.length === 0) return;
    const options = names.map((name) => h("option", { selected: name === mail.category }, name));
    fill(category, h("option", { value: "" }, "Choose…"), options);
  }

  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    decide("correct", { category: category.value, highPriority: JSON.parse(priority.value) });
  };
  const form = h(
    "form",
    { class: "shop-correction", onsubmit },
    h("label", {}, "Category", category),
    h("label", {}, "Priority", priority),
    h("button", { class: "primary" }, "Save the correction"),
  );
  const close = h("button", { type: "button", onclick: () => decide("close", {}) }, "Close the case");
  return h(
    "div",
    { class: "stack tight" },
    h("details", { ontoggle: () => attempt(offerCategories) }, h("summary", {}, "Correct the sorting"), form),
    mail.followUps && h("div", { class: "actions" }, close),
    problem,
  );
}
