// What a screen shows while it loads, when it is empty, and when something has failed.

import { Failure } from "./api.js";
import { h } from "./dom.js";

/** @param {string} text */
export function loading(text) {
  return h("p", { class: "loading", role: "status" }, text);
}

/**
 * @param {string} title
 * @param {string} advice
 */
export function empty(title, advice) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, withCode(advice)));
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function failed(error, retry) {
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    h("p", {}, withCode(error instanceof Error ? error.message : String(error))),
    error instanceof Failure && error.suggestion !== "" && h("p", {}, withCode(error.suggestion)),
    retry && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

/**
 * mailbay's own sentences put commands between backticks.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}
