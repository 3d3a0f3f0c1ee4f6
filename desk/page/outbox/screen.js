// The outbox: the list beside one mail, or beside several under review.

import { call } from "../api.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { empty, failed, loading } from "../states.js";
import { revealed } from "../words.js";
import { Detail } from "./detail.js";
import { shortcuts } from "./keys.js";
import { List } from "./list.js";
import { rejectAll, review } from "./many.js";

/** @typedef {import("./items.js").Outcome} Outcome */

const PAGE = 50;

/** @type {import("../app.js").Mount} */
export function mount(root, overview, path) {
  let [isFinished, isReviewing, offset, total, turn] = [false, false, 0, 0, 0];
  /** Where in the list the open mail last stood, and whether its successor is to get the focus. */
  let [place, isGoingOn] = [0, false];
  /** The revision that the list shows. @type {number | undefined} */
  let revision;
  /** @type {Detail | undefined} */
  let detail;
  /** Mails that were left in the middle of an edit. @type {Map<string, Detail>} */
  const parked = new Map();
  const base = () => (isFinished ? "#/outbox/finished" : "#/outbox");
  /** @param {string} id */
  const hasEdit = (id) => (detail?.id === id ? detail.hasEdit : parked.has(id));

  const list = new List();
  const title = h("h1", { tabindex: -1 }, "Outbox");
  const tabs = [h("a", { href: "#/outbox" }, "Waiting"), h("a", { href: "#/outbox/finished" }, "Finished")];
  const [said, state] = [h("div", { class: "said stack tight", role: "status" }), h("div", { class: "slot" })];
  /** @type {HTMLInputElement} */
  const all = h("input", { type: "checkbox", onchange: () => list.tick(() => all.checked) });
  const amount = h("span");
  const bulk = h(
    "span",
    { class: "actions" },
    h("button", { type: "button", class: "quiet", onclick: reviewTicked }, "Review"),
    h(
      "button",
      { type: "button", class: "quiet", onclick: () => rejectAll(list.ticked).then((it) => it && afterMany(it)) },
      "Reject",
    ),
  );
  const picker = h("div", { class: "picker row spread" }, h("label", { class: "choice" }, all, amount), bulk);
  const range = h("span", { class: "hint" });
  const [previous, next] = [-PAGE, PAGE].map((step) =>
    h("button", { type: "button", class: "quiet", onclick: () => turnPage(step) }, step < 0 ? "Previous" : "Next"),
  );
  const pager = h("div", { class: "pager row spread" }, previous, range, next);
  const side = h("section", { class: "side", "aria-label": "Mails", onchange: showList }, picker, list.element, pager);
  const [back, pane] = [h("a", { class: "back" }, "← All mails"), h("div")];
  const panes = h(
    "div",
    { class: "panes" },
    side,
    h("section", { class: "reader stack", "aria-label": "The open mail", oninput: showList }, back, pane),
  );
  const inView = () => (pane.checkVisibility() ? detail : undefined);
  const keys = shortcuts(root, {
    j: ["next", () => move(1)],
    k: ["previous", () => move(-1)],
    x: ["select", () => (list.tick((id, isTicked) => isTicked !== (id === detail?.id)), showList())],
    e: ["edit", () => inView()?.edit()],
    a: ["approve", () => inView()?.askToApprove()],
    r: ["reject", () => inView()?.reject()],
  });
  fill(
    root,
    h("div", { class: "top row" }, title, h("nav", { class: "tabs", "aria-label": "Outbox" }, tabs), keys),
    said,
    state,
    panes,
  );
  addEventListener("beforeunload", (event) => (parked.size > 0 || detail?.hasEdit) && event.preventDefault());

  function showList() {
    list.show(list.rows, { base: base(), current: detail?.id, hasEdit });
    const [ticked, found] = [list.ticked.length, list.rows.findIndex(({ id }) => id === detail?.id)];
    if (found >= 0) place = found;
    all.checked = ticked > 0;
    all.indeterminate = ticked > 0 && ticked < list.rows.length;
    fillIfChanged(amount, ticked ? `${ticked} selected` : total > PAGE ? "Select this page" : "Select all");
    fillIfChanged(range, `${offset + 1}–${offset + list.rows.length} of ${total.toLocaleString()}`);
    [bulk.hidden, picker.hidden, pager.hidden, side.hidden] = [!ticked, isFinished, total <= PAGE, !list.rows.length];
    [previous.ariaDisabled, next.ariaDisabled] = [String(offset === 0), String(offset + PAGE >= total)];
    panes.hidden = side.hidden && !detail && !isReviewing;
  }

  async function load() {
    const mine = ++turn;
    revision = overview.outboxRevision;
    try {
      const page = await call(`outbox?finished=${isFinished}&offset=${offset}&limit=${PAGE}`);
      if (mine !== turn) return;
      total = page.total;
      if (offset > 0 && offset >= total) return turnPage(-PAGE);
      list.rows = page.items;
      if (!detail && !isReviewing) open(list.rows[Math.min(place, list.rows.length - 1)]?.id);
      showList();
      fillIfChanged(state, total === 0 && !detail && nothing(isFinished));
      if (isGoingOn) goOn();
      await detail?.check(list.rows.find(({ id }) => id === detail?.id));
    } catch (error) {
      revision = undefined;
      if (mine === turn)
        fillIfChanged(
          state,
          failed(error, () => load()),
        );
    }
  }

  /** @param {string} [id] */
  function open(id) {
    if (id && id === detail?.id) return;
    if (detail?.hasEdit) parked.set(detail.id, detail);
    isReviewing = false;
    detail = id ? (parked.get(id) ?? new Detail(id, { isReadOnly: () => overview.isReadOnly, onChange })) : undefined;
    if (id && parked.delete(id)) revision = undefined;
    fill(pane, detail?.element);
    showList();
  }

  /** @type {import("./detail.js").Surroundings["onChange"]} */
  function onChange(id, outcome, isDone) {
    say([outcome]);
    if (isDone && id === detail?.id) close();
    else load();
  }

  function close() {
    open();
    if (root.isConnected) history.replaceState(null, "", base());
    isGoingOn = true;
    load();
  }

  async function goOn() {
    isGoingOn = false;
    if (!detail) root.classList.remove("reading");
    await detail?.loaded;
    scrollTo(0, 0);
    if (document.activeElement === document.body) (inView() ?? title).focus();
  }

  /** @param {Outcome[]} outcomes */
  function say(outcomes) {
    fill(
      said,
      outcomes.map(({ tone, text }) => h("p", { class: `notice ${tone}` }, revealed(text))),
    );
  }

  function reviewTicked() {
    open();
    say([]);
    const made = review(
      list.ticked.map(({ id }) => id),
      { isReadOnly: overview.isReadOnly, onDone: afterMany },
    );
    isReviewing = true;
    history.replaceState(null, "", `${base()}/selected`);
    root.classList.add("reading");
    fill(pane, made.element);
    made.title.focus();
  }

  /** @param {Outcome[]} outcomes */
  function afterMany(outcomes) {
    say(outcomes);
    if (outcomes.length) list.tick(() => false);
    root.classList.remove("reading");
    close();
  }

  /** @param {number} step */
  function turnPage(step) {
    if (offset + step < 0 || (step > 0 && offset + step >= total)) return;
    offset += step;
    side.scrollTo(0, 0);
    load();
  }

  /** @param {number} step */
  function move(step) {
    const row = list.rows[list.rows.findIndex(({ id }) => id === detail?.id) + step];
    if (!row) return;
    history.replaceState(null, "", `${base()}/${row.id}`);
    go(isFinished ? ["finished", row.id] : [row.id]);
    list.element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string[]} path */
  function go(path) {
    const wantsFinished = path[0] === "finished";
    const id = path.slice(Number(wantsFinished)).find((it) => it && it !== "selected");
    if (wantsFinished !== isFinished || turn === 0) {
      [isFinished, offset, total, place, list.rows] = [wantsFinished, 0, 0, 0, []];
      open();
      fill(state, loading("Opening the outbox…"));
      load();
    } else if (!id && (isReviewing || !list.rows.some((row) => row.id === detail?.id))) {
      open();
      load();
    }
    say([]);
    tabs.forEach((tab, place) => (tab.ariaCurrent = place === Number(isFinished) ? "page" : null));
    back.href = base();
    back.onclick = () => location.hash === base() && go(isFinished ? ["finished"] : []);
    root.classList.toggle("reading", Boolean(id));
    root.classList.toggle("finished", isFinished);
    if (!id) return;
    open(id);
    detail?.focus();
  }

  go(path);
  return {
    go,
    refresh(latest) {
      overview = latest;
      if (revision !== latest.outboxRevision) load();
    },
  };
}

/** @param {boolean} isFinished */
function nothing(isFinished) {
  return isFinished
    ? empty("Nothing is finished yet", "Mail that has been sent or rejected is listed here.")
    : empty(
        "Nothing waits for you",
        "Ask your assistant to write a mail. It appears here by itself, for you to approve.",
      );
}
