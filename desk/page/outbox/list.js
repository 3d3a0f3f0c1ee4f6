// One page of the outbox. Rows are kept from one refresh to the next, and with them the focus and the ticks.

import { fillIfChanged, h } from "../dom.js";
import { revealed, when } from "../words.js";
import { badge, canBeDecided, people, titleOf } from "./items.js";

/** @typedef {import("./items.js").Row} Row */

export class List {
  element = h("ul", { class: "plain rows" });
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, {item: HTMLElement, tick: HTMLInputElement, link: HTMLAnchorElement}>} */
  #made = new Map();

  get ticked() {
    return this.rows.filter(({ id }) => this.#made.get(id)?.tick.checked);
  }

  /** @param {(id: string, isTicked: boolean) => boolean} isWanted */
  tick(isWanted) {
    for (const [id, { tick }] of this.#made) tick.checked = !tick.disabled && isWanted(id, tick.checked);
  }

  /**
   * @param {Row[]} rows
   * @param {{base: string, current?: string, hasEdit: (id: string) => boolean}} view
   */
  show(rows, { base, current, hasEdit }) {
    this.rows = rows;
    for (const [id, { item }] of this.#made) {
      if (rows.some((row) => row.id === id)) continue;
      item.remove();
      this.#made.delete(id);
    }
    rows.forEach((row, place) => {
      const { item, tick, link } = this.#made.get(row.id) ?? this.#make(row.id);
      tick.disabled = !canBeDecided(row) || hasEdit(row.id);
      tick.checked &&= !tick.disabled;
      tick.ariaLabel = `Select ${titleOf(row)}`;
      link.href = `${base}/${row.id}`;
      link.ariaCurrent = row.id === current ? "true" : null;
      fillIfChanged(
        link,
        h(
          "span",
          { class: "who" },
          h("strong", {}, row.kind ? "Leave a mailing list" : people(row.to)),
          when(row.createdAt),
        ),
        h("span", {}, revealed(titleOf(row))),
        row.snippet && h("span", { class: "hint" }, revealed(row.snippet)),
        row.status !== "held" && badge(row),
        hasEdit(row.id) && h("span", { class: "badge warn" }, "Unsaved edit"),
      );
      if (this.element.children[place] !== item) this.element.insertBefore(item, this.element.children[place] ?? null);
    });
  }

  /** @param {string} id */
  #make(id) {
    const [tick, link] = [h("input", { type: "checkbox" }), h("a")];
    const made = { item: h("li", {}, h("label", {}, tick), link), tick, link };
    this.#made.set(id, made);
    return made;
  }
}
