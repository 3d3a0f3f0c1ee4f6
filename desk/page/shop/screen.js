// The shop: what triage has left to a person or escalated, each customer's history, and the last weeks.

import { fill, h } from "../dom.js";
import { empty } from "../states.js";
import { revealed } from "../words.js";
import { answersPage } from "./answers.js";
import { chart } from "./chart.js";
import { list } from "./list.js";
import { historyLink } from "./mail.js";
import { pricesPage } from "./prices.js";
import { week } from "./week.js";

const LISTS = [
  {
    name: "open",
    title: "Open cases",
    about: "These wait for a person. A case closes when you answer its mail from your mail program.",
    none: ["No case is open", "Orders, complaints, bookings and all else that needs you appear here."],
  },
  {
    name: "left",
    title: "Left to you",
    about: "Triage could not settle these. Answer them in your mail program.",
    none: ["Nothing has been left to you", "Mail that triage cannot settle appears here while `mailbay agent` runs."],
  },
  {
    name: "escalated",
    title: "Escalated",
    about: "Mail that the manager should hear of.",
    none: ["Nothing has been escalated", "Urgent mail appears here, with how the notice to the manager stands."],
  },
  {
    name: "automated",
    title: "Set aside",
    about: "Automatic mail, spam and mail with a forged sender, which triage never answers.",
    none: ["Nothing has been set aside", "Newsletters, automatic replies and spam appear here."],
  },
];

/** @type {import("../app.js").Mount} */
export function mount(root, overview, firstPath) {
  const weeks = chart();
  const tabs = LISTS.map(({ name, title }) => h("a", { href: `#/shop/${name}` }, title));
  const weekTab = h("a", { href: "#/shop/week" }, "The week");
  const answersTab = h("a", { href: "#/shop/answers" }, "Answers");
  const answers = answersPage();
  const pricesTab = h("a", { href: "#/shop/prices" }, "Price list");
  const prices = pricesPage();
  const view = h("div", { class: "stack" });
  const content = h(
    "div",
    { class: "shop-columns" },
    weeks.element,
    h(
      "div",
      { class: "stack" },
      h("nav", { class: "tabs", "aria-label": "Handled mail" }, tabs, weekTab, answersTab, pricesTab),
      view,
    ),
  );
  const search = searchForm();
  const off = empty("Triage is off", "It answers a shop's customer mail. Run `mailbay agent init` to set it up.");
  let isOn = overview.hasShop;
  /** @type {ReturnType<typeof list>} */
  let mails;

  /** @param {string[]} path */
  function go([wanted, address]) {
    const isHistory = wanted === "customer" && Boolean(address);
    const shown = LISTS.find(({ name }) => name === wanted) ?? LISTS[0];
    tabs.forEach((tab, index) => (tab.ariaCurrent = !isHistory && LISTS[index] === shown ? "page" : null));
    answersTab.ariaCurrent = wanted === "answers" ? "page" : null;
    weekTab.ariaCurrent = wanted === "week" ? "page" : null;
    pricesTab.ariaCurrent = wanted === "prices" ? "page" : null;
    if (wanted === "week") {
      tabs.forEach((tab) => (tab.ariaCurrent = null));
      mails = week();
      fill(view, mails.element);
    } else if (wanted === "prices") {
      tabs.forEach((tab) => (tab.ariaCurrent = null));
      fill(view, prices);
    } else if (wanted === "answers") {
      tabs.forEach((tab) => (tab.ariaCurrent = null));
      fill(view, answers.element);
      answers.open(address);
    } else if (isHistory) {
      const none = empty(
        "Nothing is stored about this address",
        "Check its spelling. History is kept under the address that gets the replies.",
      );
      const heading = h("h2", { tabindex: -1 }, "History of ", revealed(address));
      mails = list("history", { address }, none);
      fill(view, heading, mails.element);
      heading.focus();
    } else {
      mails = list("list", { list: shown.name }, empty(shown.none[0], shown.none[1]));
      fill(
        view,
        h("h2", { class: "visually-hidden" }, shown.title),
        h("p", { class: "muted" }, shown.about),
        mails.element,
      );
    }
    refresh();
  }

  function refresh() {
    [content.hidden, search.hidden, off.hidden] = [!isOn, !isOn, isOn];
    if (isOn) [weeks, mails].forEach((part) => part?.refresh());
  }

  fill(root, h("div", { class: "row spread" }, h("h1", {}, "Shop"), search), off, content);
  go(firstPath);
  return {
    go,
    refresh({ hasShop }) {
      isOn = hasShop;
      refresh();
    },
  };
}

function searchForm() {
  const label = "A customer's address";
  const input = h("input", {
    type: "search",
    required: true,
    pattern: ".*\\S.*",
    "aria-label": label,
    placeholder: label,
  });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = historyLink(input.value.trim());
  };
  return h("form", { class: "shop-search", role: "search", onsubmit }, input, h("button", {}, "Show history"));
}
