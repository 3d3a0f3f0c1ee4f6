// One mail and the decisions on it. What is shown is never swapped for other words unless the person asks.

import { call } from "../api.js";
import { confirmed } from "../confirm.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { failed, loading } from "../states.js";
import { revealed } from "../words.js";
import { editor } from "./editor.js";
import { approve, canBeDecided, fetchMail, isFinished, people, titleOf } from "./items.js";
import { letter } from "./letter.js";
import { sheet } from "./sheet.js";
import { swap } from "./swap.js";

/** @typedef {import("./items.js").Mail} Mail */

/**
 * @typedef {object} Surroundings
 * @property {() => boolean} isReadOnly
 * @property {(id: string, outcome: import("./items.js").Outcome, isDone: boolean) => void} onChange
 */

export class Detail {
  #body = h("div");
  #news = h("div", { class: "slot", role: "status" });
  #problem = h("div", { class: "slot" });
  #actions = h("div", { class: "actions slot" });
  element = h(
    "div",
    { class: "stack" },
    this.#news,
    this.#body,
    h("div", { class: "decide stack tight" }, this.#problem, this.#actions),
  );
  /** @type {Mail | undefined} */
  #shown;
  /** @type {import("./editor.js").Editor | undefined} */
  #editor;
  #isStale = false;
  #isBusy = false;
  /** Grows with each request, so that a late answer is dropped. */
  #turn = 0;
  #around;

  /**
   * @param {string} id
   * @param {Surroundings} around
   */
  constructor(id, around) {
    this.id = id;
    this.#around = around;
    this.loaded = this.#load();
  }

  get hasEdit() {
    return Boolean(this.#shown && Object.keys(this.#editor?.changesFrom(this.#shown) ?? {}).length);
  }

  get #canDecide() {
    return Boolean(this.#shown && canBeDecided(this.#shown)) && !this.#isStale && !this.#isBusy && !this.#editor;
  }

  async focus() {
    await this.loaded;
    this.element.querySelector("h2")?.focus();
  }

  /**
   * Looks whether the mail has changed or been decided elsewhere.
   * @param {import("./items.js").Row} [row] As the list has it.
   */
  async check(row) {
    const shown = this.#shown;
    const isSame =
      row && row.version === shown?.version && row.status === shown.status && row.subject === shown.subject;
    if (!shown || this.#isBusy || isSame) return;
    const turn = ++this.#turn;
    const latest = await fetchMail(this.id);
    if (turn !== this.#turn) return;
    const isEdited = latest.version !== shown.version;
    if (!isEdited && latest.status === shown.status && latest.subject === shown.subject) return;
    if (isEdited && latest.canEdit) return this.#offer(latest);
    if (!this.#editor) this.#show(latest);
    if (shown.status === "sending") return;
    const what = isEdited ? "edited and decided" : latest.status === shown.status ? "changed" : "decided";
    const kept = this.#editor && ` Its status is “${latest.status}”. Your edit is still here to copy.`;
    fillIfChanged(this.#news, h("p", { class: "notice warn" }, `This mail was ${what} elsewhere.`, kept));
  }

  /** @param {Mail} latest */
  #offer(latest) {
    const keep = () => {
      this.#shown = latest;
      this.#isStale = false;
      fill(this.#news);
      fill(this.#problem);
      this.#editor?.focus();
    };
    const look = () => {
      this.#show(latest);
      this.focus();
    };
    this.#isStale = true;
    this.#showActions();
    if (this.#news.firstElementChild?.getAttribute("data-version") === latest.version) return;
    fill(
      this.#news,
      h(
        "div",
        { class: "notice warn", "data-version": latest.version },
        h("p", {}, "This mail was changed elsewhere after it was shown here."),
        this.#editor &&
          h(
            "details",
            {},
            h("summary", {}, "The other version"),
            h("h3", {}, revealed(titleOf(latest))),
            letter(latest),
          ),
        h(
          "div",
          { class: "actions" },
          this.#editor && h("button", { type: "button", onclick: keep }, "Keep my edit"),
          h("button", { type: "button", onclick: look }, this.#editor ? "Drop my edit" : "Show the new version"),
        ),
      ),
    );
  }

  async #load() {
    fill(this.#body, loading("Opening the mail…"));
    try {
      this.#show(await fetchMail(this.id));
    } catch (error) {
      fill(
        this.#body,
        failed(error, () => this.#load()),
      );
    }
  }

  /** @param {Mail} mail */
  #show(mail) {
    const hadFocus = this.element.contains(document.activeElement);
    [this.#shown, this.#editor, this.#isStale] = [mail, undefined, false];
    fill(this.#news);
    fill(this.#problem);
    const otherAnswers = swap(mail, (text) => this.#replaceText(text));
    fill(this.#body, sheet(mail), otherAnswers);
    this.#showActions();
    if (hadFocus) this.focus();
  }

  #showActions() {
    const mail = this.#shown;
    if (!mail || this.#editor) return fill(this.#actions);
    /** @type {(label: string, act: () => unknown, tone?: string, isOff?: boolean) => HTMLElement} */
    const button = (label, act, tone, isOff) => {
      const isDisabled = isOff || this.#isBusy || this.#isStale;
      // The second half of a double click could land on the next mail.
      const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && !isDisabled && act();
      return h("button", { type: "button", class: tone, "aria-disabled": isDisabled && "true", onclick }, label);
    };
    const isReadOnly = this.#around.isReadOnly();
    const yes =
      mail.status === "failed" ? "Try sending again" : mail.kind ? "Approve and unsubscribe" : "Approve and send";
    fillIfChanged(
      this.#actions,
      canBeDecided(mail) && [
        button(yes, () => this.#approve(), "primary", isReadOnly),
        mail.canEdit && button("Edit", () => this.edit()),
        button("Reject", () => this.reject(), "danger"),
        isReadOnly && h("span", { class: "hint" }, "mailbay is read-only, so nothing can be sent."),
      ],
      mail.status === "unknown" && [
        button("It was sent", () => this.#resolve(true)),
        button("It was not sent", () => this.#resolve(false)),
      ],
      this.#isStale && h("span", { class: "hint" }, "It has changed: see above."),
      this.#isBusy && h("span", { class: "hint", role: "status" }, "One moment…"),
    );
  }

  /** @param {(shown: Mail) => Promise<import("./items.js").Outcome & {row: import("./items.js").Row}>} step */
  async #take(step) {
    if (!this.#shown || this.#isBusy) return;
    const hadFocus = this.element.contains(document.activeElement);
    this.#turn++;
    this.#isBusy = true;
    fill(this.#problem);
    this.#showActions();
    try {
      const outcome = await step(this.#shown);
      const isDone = isFinished(outcome.row);
      if (isDone) this.#editor = this.#shown = undefined;
      else this.#show(await fetchMail(this.id));
      this.#around.onChange(this.id, outcome, isDone);
    } catch (error) {
      fill(this.#problem, failed(error));
    }
    this.#isBusy = false;
    this.#showActions();
    if (!this.element.isConnected) return;
    if (hadFocus && document.activeElement === document.body)
      this.element.querySelector("h2")?.focus({ preventScroll: true });
    // The refusal is on the screen already, and this may add its cause.
    if (this.#problem.hasChildNodes()) await this.check().catch(() => {});
  }

  #approve() {
    if (this.#canDecide) this.#take(approve);
  }

  /** For the shortcut, since a key is easily hit by mistake. */
  async askToApprove() {
    const mail = this.#shown;
    if (!mail || !this.#canDecide || this.#around.isReadOnly()) return;
    const details = h(
      "p",
      {},
      "“",
      revealed(titleOf(mail)),
      "” goes to ",
      people([...mail.to, ...(mail.cc ?? []), ...(mail.bcc ?? [])]),
      ".",
    );
    if ((await confirmed("Send this?", details, "Send")) && mail === this.#shown) this.#approve();
  }

  async reject() {
    const mail = this.#shown;
    if (!mail || !this.#canDecide) return;
    const details = h("p", {}, "“", revealed(titleOf(mail)), "” will never be sent.");
    if (!(await confirmed("Reject this?", details, "Reject", "danger")) || !this.#canDecide) return;
    this.#take(async () => ({
      row: await call(`outbox/${this.id}/reject`, {}),
      tone: "",
      text: `Rejected “${titleOf(mail)}”.`,
    }));
  }

  /** @param {boolean} wasSent */
  #resolve(wasSent) {
    const text = wasSent ? "Noted as sent." : "Noted as not sent. You can send it again or reject it.";
    this.#take(async () => ({ row: await call(`outbox/${this.id}/resolve`, { wasSent }), tone: "", text }));
  }

  /** @param {string} text */
  #replaceText(text) {
    if (!this.#canDecide) return;
    this.#take(async ({ version }) => ({
      row: await call(`outbox/${this.id}/edit`, { version, text }),
      tone: "good",
      text: "The answer is swapped. Nothing is sent until you approve it.",
    }));
  }

  edit() {
    if (!this.#shown?.canEdit || !this.#canDecide) return;
    const cancel = () => (this.loaded = this.#load()).then(() => this.focus());
    const save = () => {
      if (!this.hasEdit) return cancel();
      this.#take(async (base) => {
        const row = await call(`outbox/${this.id}/edit`, { version: base.version, ...form.changesFrom(base) });
        return { row, tone: "good", text: "Saved. Nothing is sent until you approve it." };
      });
    };
    const form = editor(this.#shown, { save, cancel });
    this.#editor = form;
    fill(this.#body, sheet(this.#shown, form.form));
    this.#showActions();
    form.focus();
  }
}
