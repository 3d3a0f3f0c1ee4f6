import { fill, h } from "../dom.js";

/** @type {import("../app.js").Mount} */
export function mount(root) {
  fill(root, h("h1", {}, "Accounts"));
  return {};
}
