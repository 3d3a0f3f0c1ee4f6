// A mail as its recipient will see it.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { failed } from "../states.js";
import { revealed } from "../words.js";
import { people } from "./items.js";

/** @typedef {import("./items.js").Mail} Mail */

/** @param {Mail} mail */
export function letter(mail) {
  if (mail.kind === "one-click") {
    return h(
      "div",
      { class: "card stack" },
      h("h3", {}, "A request to leave a mailing list"),
      h("p", {}, "This is not a mail. If you approve it, mailbay calls this web address once, to unsubscribe you:"),
      h("p", {}, h("code", {}, people(mail.to))),
    );
  }
  if (!mail.from) return h("p", { class: "card muted" }, "Its content is not kept any more.");
  const headers = { From: mail.from, To: mail.to, Cc: mail.cc, Bcc: mail.bcc, "Replies to": mail.replyTo };
  return h(
    "div",
    { class: "card stack letter" },
    h(
      "dl",
      { class: "facts" },
      Object.entries(headers).flatMap(([name, addresses]) =>
        addresses?.length ? [h("dt", {}, name), h("dd", {}, people(addresses))] : [],
      ),
    ),
    mail.html ? frame(mail.html.document) : text(mail.text),
    mail.attachments.length > 0 && attachments(mail),
    mail.html &&
      h(
        "div",
        {},
        h("details", {}, h("summary", {}, "Plain text version"), text(mail.text)),
        addresses("Where its links lead", mail.html.links),
        addresses("Pictures from the web", mail.html.remotePictures),
      ),
  );
}

/** @param {string | null} words */
export function text(words) {
  if (!words?.trim()) return h("p", { class: "muted" }, "It has no text.");
  return h("div", { class: "text" }, revealed(words));
}

/**
 * The sandbox lets the page measure the mail, and allows nothing else: no script, form, window or navigation.
 * @param {string} srcdoc
 */
function frame(srcdoc) {
  const frame = h("iframe", { sandbox: "allow-same-origin", title: "The mail as its recipient will see it", srcdoc });
  const fit = () => {
    const root = frame.contentDocument?.documentElement;
    if (!root) return;
    frame.style.height = "0";
    frame.style.height = `${root.scrollHeight}px`;
  };
  let width = 0;
  frame.addEventListener("load", fit);
  new ResizeObserver(() => {
    if (frame.clientWidth !== width) requestAnimationFrame(fit);
    width = frame.clientWidth;
  }).observe(frame);
  return frame;
}

/**
 * @param {string} title
 * @param {string[]} all
 */
function addresses(title, all) {
  return (
    all.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, `${title} (${all.length})`),
      h(
        "ul",
        { class: "small" },
        all.map((address) => h("li", {}, revealed(address))),
      ),
    )
  );
}

/** @param {Mail} mail */
function attachments(mail) {
  const problem = h("div", { class: "slot" });
  /** @param {Mail["attachments"][number]} file */
  const download = async ({ id, filename }) => {
    try {
      const href = URL.createObjectURL(
        await (await request(`outbox/${mail.id}/files/${encodeURIComponent(id)}`)).blob(),
      );
      h("a", { href, download: filename }).click();
      URL.revokeObjectURL(href);
      fill(problem);
    } catch (error) {
      fill(problem, failed(error));
    }
  };
  const buttons = mail.attachments.map((file) =>
    h(
      "button",
      { type: "button", onclick: () => download(file) },
      h(
        "span",
        {},
        h("span", { class: "visually-hidden" }, "Download "),
        revealed(file.filename),
        " ",
        h("span", { class: "hint" }, size(file.size)),
      ),
    ),
  );
  return h("div", { class: "row" }, buttons, problem);
}

/** @param {number} bytes */
function size(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
