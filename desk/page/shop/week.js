// The last days in sum, with what customers asked for and did not get.

import { call } from "../api.js";
import { fillIfChanged, h } from "../dom.js";
import { loading } from "../states.js";
import { counted, revealed } from "../words.js";
import { poller } from "./poller.js";

/** @typedef {{text: string, count: number}} Gap */

const DAYS = 7;
const COUNTS = {
  handled: "Handled",
  sent: "Replies sent",
  held: "Replies held",
  leftToPerson: "Left to a person",
  escalated: "Escalated",
};

export function week() {
  const waiting = loading("Summing up…");
  const body = h("div", { class: "stack" });
  const { refresh, trouble } = poller(async () => {
    const report = await call("shop/report", { days: DAYS, polls: true });
    const counts = [
      ...Object.entries(COUNTS).map(([field, name]) => [name, report[field]]),
      ...Object.entries(report.byCategory).map(([name, count]) => [`Sorted as ${name}`, count]),
    ];
    fillIfChanged(
      body,
      h(
        "dl",
        { class: "card facts" },
        counts.flatMap(([name, count]) => [h("dt", {}, name), h("dd", {}, count.toLocaleString())]),
      ),
      gaps("Questions with no answer", report.unansweredQuestions, true),
      gaps("Products that were not found", report.notFound, false),
      gaps("Mail that was not sorted", report.unsorted, true),
    );
  }, waiting);
  return {
    element: h("div", { class: "stack" }, h("h2", {}, `The last ${DAYS} days`), trouble, waiting, body),
    refresh,
  };
}

/**
 * @param {string} title
 * @param {Gap[]} all
 * @param {boolean} canBeAnswered
 */
function gaps(title, all, canBeAnswered) {
  /** @param {Gap} gap */
  const item = ({ text, count }) => {
    const href = `#/shop/answers/${encodeURIComponent(text)}`;
    const words = canBeAnswered ? h("a", { href, title: "Write an answer" }, revealed(text)) : revealed(text);
    return h("li", {}, words, h("span", { class: "muted small" }, ` · ${counted(count, "mail")}`));
  };
  return h(
    "section",
    { class: "card stack tight" },
    h("h3", {}, title),
    all.length > 0 ? h("ul", { class: "plain stack tight" }, all.map(item)) : h("p", { class: "muted" }, "None."),
  );
}
