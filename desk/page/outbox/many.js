// Several mails, each in full, with one decision on them all below the last.

import { call } from "../api.js";
import { confirmed } from "../confirm.js";
import { fill, h } from "../dom.js";
import { failed, loading } from "../states.js";
import { counted } from "../words.js";
import { approve, canBeDecided, fetchMail, titleOf } from "./items.js";
import { sheet } from "./sheet.js";

/** @typedef {import("./items.js").Outcome} Outcome */
/** @typedef {import("./items.js").Row} Row */

/**
 * @param {string[]} ids
 * @param {{isReadOnly: boolean, onDone: (outcomes: Outcome[]) => unknown}} around
 */
export function review(ids, { isReadOnly, onDone }) {
  const [sheets, end] = [h("div", { class: "stack sheets" }), h("div", { class: "actions" })];
  const title = h("h2", { tabindex: -1 }, `Review ${counted(ids.length, "mail")}`);
  const element = h(
    "div",
    { class: "stack" },
    title,
    h("p", { class: "muted" }, "Read them through. You can approve them all below the last one."),
    sheets,
    end,
  );
  /** @type {import("./items.js").Mail[]} */
  const shown = [];

  async function load() {
    fill(end, loading("Opening the mails…"));
    try {
      for (const id of ids.slice(shown.length)) {
        const mail = await fetchMail(id);
        if (!element.isConnected) return;
        shown.push(mail);
        sheets.append(sheet(mail));
      }
    } catch (error) {
      return fill(end, failed(error, load));
    }
    const waiting = shown.filter(canBeDecided);
    const amount = counted(waiting.length, "mail");
    const onclick = async () => {
      if (
        !(await confirmed(
          `Send ${amount}?`,
          h("p", {}, "Each leaves as it is shown here. One that has changed meanwhile stays."),
          "Send",
        ))
      )
        return;
      fill(end, loading("Sending…"));
      onDone(await inTurn(waiting, approve, "Sent"));
    };
    fill(
      end,
      h(
        "button",
        { type: "button", class: "primary", disabled: isReadOnly || waiting.length === 0, onclick },
        `Approve and send ${amount}`,
      ),
      h("button", { type: "button", onclick: () => onDone([]) }, "Cancel"),
    );
  }

  load();
  return { element, title };
}

/**
 * Gives no outcomes if the person thinks better of it.
 * @param {Row[]} rows
 */
export async function rejectAll(rows) {
  if (
    !(await confirmed(
      `Reject ${counted(rows.length, "mail")}?`,
      h("p", {}, "They will never be sent."),
      "Reject",
      "danger",
    ))
  )
    return;
  return inTurn(rows, ({ id }) => call(`outbox/${id}/reject`, {}).then(() => ({ tone: "good", text: "" })), "Rejected");
}

/**
 * Counts those that went well, and names each of the others.
 * @template {Row} Item
 * @param {Item[]} items
 * @param {(item: Item) => Promise<Outcome>} step
 * @param {string} verb
 * @returns {Promise<Outcome[]>}
 */
async function inTurn(items, step, verb) {
  const outcomes = [];
  for (const item of items) {
    outcomes.push(await step(item).catch((error) => ({ tone: "bad", text: `“${titleOf(item)}”: ${error.message}` })));
  }
  const others = outcomes.filter(({ tone }) => tone !== "good");
  const count = outcomes.length - others.length;
  return count ? [{ tone: "good", text: `${verb} ${counted(count, "mail")}.` }, ...others] : others;
}
