// The page on which answers.md is edited. What is typed stays while the person looks at other lists.

import { call } from "../api.js";
import { confirmed } from "../confirm.js";
import { fill, h } from "../dom.js";
import { failed, loading } from "../states.js";

/**
 * @typedef {object} AnswersFile
 * @property {string} text
 * @property {string} version
 * @property {{questions: string[], text: string}[]} answers
 * @property {string[]} unanswered Headings with no text.
 */

const EXAMPLE = "## When are you open?\n## What are your opening hours?\nMonday to Friday, 9 to 6.";

export function answersPage() {
  const input = h("textarea", { rows: 16, dir: "auto", placeholder: EXAMPLE });
  const news = h("div", { class: "stack tight", role: "status" });
  /** @type {AnswersFile | undefined} */
  let stored;
  const isEdited = () => stored !== undefined && input.value !== stored.text;

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      /** @type {AnswersFile} */
      const saved = await call("shop/save-answers", { text: input.value, version: stored?.version });
      stored = saved;
      const count = saved.answers.length === 1 ? "1 answer" : `${saved.answers.length} answers`;
      fill(
        news,
        h("p", { class: "notice good" }, `Saved. The file holds ${count}.`),
        saved.unanswered.map((question) => h("p", { class: "notice warn" }, `“${question}” has no answer below it.`)),
      );
    } catch (error) {
      fill(news, failed(error));
    }
  }

  async function load() {
    fill(news, loading("Opening the answers…"));
    try {
      /** @type {AnswersFile} */
      const file = await call("shop/answers", {});
      [stored, input.value, form.hidden] = [file, file.text, false];
      fill(news);
    } catch (error) {
      fill(news, failed(error, load));
    }
  }

  async function reload() {
    const details = h("p", {}, "What you have typed since the last save will be lost.");
    if (isEdited() && !(await confirmed("Load the file again?", details, "Load", "danger"))) return;
    await load();
    input.focus();
  }

  const form = h(
    "form",
    { class: "card stack", hidden: true, onsubmit },
    h("label", { class: "field" }, "answers.md", input),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Save"),
      h("button", { type: "button", onclick: reload }, "Load the file again"),
    ),
  );
  const about =
    "Start each question with ##, and put other wordings on the lines right below it. " +
    "Customers get the text under them, word for word.";
  addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());

  return {
    element: h("div", { class: "stack" }, h("h2", {}, "Answers"), h("p", { class: "muted" }, about), form, news),
    /** @param {string} [question] One to add at the end. */
    async open(question) {
      if (!isEdited()) await load();
      const heading = `## ${question?.replace(/\s+/g, " ").trim()}`;
      if (!question || !stored || input.value.split("\n").includes(heading)) return;
      input.value = `${input.value.trimEnd()}\n\n${heading}\n`.trimStart();
      input.focus();
      input.scrollTop = input.scrollHeight;
    },
  };
}
