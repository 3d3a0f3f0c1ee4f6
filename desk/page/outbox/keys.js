// Shortcuts. None of them sends or rejects without a question.

import { h } from "../dom.js";

/**
 * Listens while `root` is on the page, and gives the line that explains the keys.
 * @param {HTMLElement} root
 * @param {Record<string, [string, () => unknown]>} keys
 */
export function shortcuts(root, keys) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("form, dialog");
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (!root.isConnected || isTyping || !isPlain || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    if (!document.querySelector("dialog")) keys[event.key][1]();
  });
  return h(
    "p",
    { class: "keys row hint" },
    Object.entries(keys).map(([key, [name]]) => h("span", {}, h("kbd", {}, key), ` ${name}`)),
  );
}
