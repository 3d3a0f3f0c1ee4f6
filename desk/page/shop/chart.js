// The last weeks: a bar for each day, and the same numbers as a table.

import { call } from "../api.js";
import { fill, h, svg } from "../dom.js";
import { loading } from "../states.js";
import { counted } from "../words.js";
import { poller } from "./poller.js";

/** @typedef {"answered" | "leftToPerson" | "automated" | "escalated"} Count */
/** @typedef {{date: string, handled: number} & Record<Count, number>} Day */

const WEEKS = 4;
/** @type {[Count, string][]} */
const STACKED = [
  ["answered", "Answered"],
  ["leftToPerson", "Left to you"],
  ["automated", "Set aside"],
];
/** Escalated mail is also one of the others, so it has no part of a bar. @type {[Count, string][]} */
const COUNTS = [...STACKED, ["escalated", "Escalated"]];
const [WIDTH, TOP, BOTTOM, MARGIN] = [340, 10, 130, 32];

export function chart() {
  const waiting = loading("Counting…");
  const picture = h("div", { class: "stack" });
  const rows = h("tbody");
  const head = h(
    "tr",
    {},
    ["Day", ...COUNTS.map(([, name]) => name)].map((name) => h("th", { scope: "col" }, name)),
  );
  const numbers = h(
    "details",
    { hidden: true },
    h("summary", {}, "Show as a table"),
    h("table", { class: "small" }, h("thead", {}, head), rows),
  );
  let drawn = "";

  const { refresh, trouble } = poller(async () => {
    /** @type {{days: Day[]}} */
    const { days } = await call("shop/days", { days: WEEKS * 7 });
    if (JSON.stringify(days) === drawn) return;
    drawn = JSON.stringify(days);
    const busy = days.filter((day) => day.handled + day.escalated > 0);
    numbers.hidden = busy.length === 0;
    fill(rows, busy.reverse().map(row));
    fill(
      picture,
      numbers.hidden
        ? h("p", { class: "muted" }, "No mail has been handled in these weeks.")
        : [bars(days), totals(days)],
    );
  }, waiting);

  const heading = h("h2", {}, `The last ${WEEKS} weeks`);
  return {
    element: h("section", { class: "card stack shop-chart" }, heading, trouble, waiting, picture, numbers),
    refresh,
  };
}

/** @param {Day[]} days */
function bars(days) {
  const most = Math.max(1, ...days.map((day) => day.handled));
  // Even, so that the middle line has a whole number too.
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const ceiling = Math.ceil(most / step) * step;
  const slot = (WIDTH - MARGIN) / days.length;
  /** @param {number} count */
  const y = (count) => BOTTOM - (count / ceiling) * (BOTTOM - TOP);
  const scale = [0, ceiling / 2, ceiling].flatMap((count) => [
    svg("line", { x1: MARGIN, x2: WIDTH, y1: y(count), y2: y(count) }),
    svg(
      "text",
      { x: MARGIN - 5, y: y(count) + 4, "text-anchor": "end" },
      count.toLocaleString([], { notation: "compact" }),
    ),
  ]);
  const columns = days.map((day, index) => {
    const x = MARGIN + index * slot;
    let below = 0;
    const parts = STACKED.filter(([count]) => day[count] > 0).map(([count]) => {
      below += day[count];
      return svg("rect", {
        class: count,
        x: x + 1,
        y: y(below),
        width: slot - 2,
        height: BOTTOM - y(day[count]),
        rx: 1.5,
      });
    });
    const label = index % 7 === 6 && svg("text", { x: x + slot, y: BOTTOM + 17, "text-anchor": "end" }, nameOf(day));
    return svg("g", {}, svg("title", {}, `${nameOf(day)}: ${counted(day.handled, "mail")}`), parts, label);
  });
  const label = "Handled mail for each day. The table below has the numbers.";
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${BOTTOM + 22}`, role: "img", "aria-label": label }, scale, columns);
}

/** @param {Day[]} days */
function totals(days) {
  const figures = COUNTS.map(([count, name]) => {
    const total = days.reduce((sum, day) => sum + day[count], 0);
    return h("div", {}, h("dt", { class: `small muted ${count}` }, name), h("dd", {}, total.toLocaleString()));
  });
  return h("dl", {}, figures);
}

/** @param {Day} day */
function row(day) {
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, nameOf(day)),
    COUNTS.map(([count]) => h("td", {}, day[count].toLocaleString())),
  );
}

/**
 * The dates are the shop's own, whatever the browser's time zone.
 * @param {Day} day
 */
function nameOf({ date }) {
  return new Date(date).toLocaleDateString([], { day: "numeric", month: "short", timeZone: "UTC" });
}
