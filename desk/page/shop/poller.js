// Loads one part of the screen again and again, one load at a time, and tells when that fails.

import { Failure } from "../api.js";
import { fill, h } from "../dom.js";
import { failed } from "../states.js";

/**
 * @param {() => Promise<void>} load
 * @param {HTMLElement} waiting Shown until the first load has ended.
 */
export function poller(load, waiting) {
  const trouble = h("div", { hidden: true });
  let [isLoading, told] = [false, ""];

  async function refresh() {
    if (isLoading) return;
    isLoading = true;
    try {
      await load();
      [trouble.hidden, told] = [true, ""];
    } catch (error) {
      // The frame tells of a server that has stopped.
      const isNews = String(error) !== told && !(error instanceof Failure && error.kind === "stopped");
      if (isNews) {
        fill(trouble, failed(error, refresh));
        [trouble.hidden, told] = [false, String(error)];
      }
    }
    [isLoading, waiting.hidden] = [false, true];
  }

  return { refresh, trouble };
}
