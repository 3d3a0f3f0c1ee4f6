// Puts another of the shop's answers in the place of one that triage has guessed.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { failed } from "../states.js";

const GUESS = /^The answer “(.*)” is a guess\./;

/**
 * @param {import("./items.js").Mail} mail
 * @param {(text: string) => unknown} onSwap Gets the mail's whole new text.
 */
export function swap(mail, onSwap) {
  if (!mail.canEdit || !GUESS.test(mail.reason ?? "")) return null;
  const text = (mail.text ?? "").replaceAll("\r\n", "\n");
  const element = h("div", { class: "slot" });

  /** @param {import("../shop/answers.js").AnswersFile} file */
  function show({ answers }) {
    // The guess is the last answer in the text. Of two that end together, the shorter is only a part of the other.
    const present = answers.map((answer) => ({ answer, start: text.lastIndexOf(answer.text) }));
    const [guess] = present
      .filter(({ start }) => start >= 0)
      .map((place) => ({ ...place, end: place.start + place.answer.text.length }))
      .sort((a, b) => b.end - a.end || a.start - b.start);
    if (!guess || answers.length < 2) return;
    const buttons = answers
      .filter((answer) => answer !== guess.answer)
      .map((answer) => {
        const swapped = text.slice(0, guess.start) + answer.text + text.slice(guess.end);
        // The second half of a double click would land on another answer.
        const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && onSwap(swapped);
        return h("button", { type: "button", title: answer.text, onclick }, answer.questions[0]);
      });
    const lead = h("p", {}, `This is the answer to “${guess.answer.questions[0]}”. Use another instead:`);
    const group = { class: "card stack tight swap", role: "group", "aria-label": "Other answers" };
    fill(element, h("div", group, lead, h("div", { class: "actions" }, buttons)));
  }

  call("shop/answers", {}).then(show, (error) => fill(element, failed(error)));
  return element;
}
