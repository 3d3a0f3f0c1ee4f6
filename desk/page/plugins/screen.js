// Plugins: what is loaded, what each asks for, and granting or removing it.

import { call } from "../api.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { failed, loading, withCode } from "../states.js";
import { revealed } from "../words.js";
import { allow, remove } from "./decisions.js";

/**
 * @typedef {object} Plugin
 * @property {string} name
 * @property {string | null} version
 * @property {string | null} kind
 * @property {"embedded" | "file"} source
 * @property {string | null} path
 * @property {string} status
 * @property {string | null} reason
 * @property {string | null} description
 * @property {{text: string, isGranted: boolean}[]} [asks]
 * @property {string[]} [tools]
 * @property {string} [hash] Of a file that can be granted.
 * @property {{name: string, reach: string[], isGranted: boolean}[] | null} [accounts] None if it uses no account.
 */

/** @type {Record<string, [string, string]>} */
const STATUSES = {
  active: ["On", "good"],
  needs_grant: ["Needs your permission", "warn"],
  broken: ["Does not load", "bad"],
  conflict: ["Clashes with another", "bad"],
};
/** @type {Record<string, string>} */
const KINDS = {
  provider: "Connects to a mail service",
  extractor: "Reads attachments",
  workflow: "Works with your mail",
};

/** @type {import("../app.js").Mount} */
export function mount(root) {
  const title = h("h1", { tabindex: -1 }, "Plugins");
  const [said, body] = [h("div", { role: "status" }), h("div", { class: "stack" }, loading("Looking at the plugins…"))];
  fill(
    root,
    title,
    h("p", { class: "muted" }, "Each plugin runs walled off, and can do only what it is allowed."),
    said,
    body,
  );
  let [shown, isLoading] = ["", false];

  async function load() {
    if (isLoading || document.querySelector("dialog")) return;
    isLoading = true;
    try {
      show(await call("plugins"));
    } catch (error) {
      shown = "";
      fillIfChanged(body, failed(error, load));
    }
    isLoading = false;
  }

  /** @param {{plugins: Plugin[], folder: string}} answer */
  function show(answer) {
    if (shown === (shown = JSON.stringify(answer))) return;
    const focused = body.contains(document.activeElement) && document.activeElement?.ariaLabel;
    /** @param {Plugin["source"]} source */
    const cards = (source) => answer.plugins.filter((plugin) => plugin.source === source).map((it) => card(it, decide));
    fill(
      body,
      h("h2", {}, "Added by you"),
      h("div", { class: "grid" }, cards("file")),
      h(
        "p",
        { class: "muted" },
        cards("file").length === 0 && "None yet. ",
        "To add one, put its file in ",
        h("code", {}, answer.folder),
        ". It appears here by itself.",
      ),
      h("h2", {}, "Built in"),
      h("div", { class: "grid" }, cards("embedded")),
    );
    if (focused) ([...body.querySelectorAll("button")].find((it) => it.ariaLabel === focused) ?? title).focus();
  }

  /** @param {() => Promise<string | undefined>} decision */
  async function decide(decision) {
    try {
      const outcome = await decision();
      if (outcome) fill(said, h("p", { class: "notice good" }, outcome));
    } catch (error) {
      fill(said, failed(error));
    }
    await load();
  }

  load();
  return { refresh: load };
}

/**
 * @param {Plugin} plugin
 * @param {(decision: () => Promise<string | undefined>) => unknown} decide
 */
function card(plugin, decide) {
  const { name, status, asks = [], tools = [], accounts } = plugin;
  const [label, tone] = STATUSES[status] ?? ["Off", ""];
  const isFile = plugin.source === "file";
  const granted = accounts?.filter((account) => account.isGranted).map((account) => account.name) ?? [];
  const needsGrant = status === "needs_grant";
  /** @type {(words: string, tone: string, decision: typeof allow) => HTMLElement} */
  const button = (words, tone, decision) =>
    h(
      "button",
      { type: "button", class: tone, "aria-label": `${words}: ${name}`, onclick: () => decide(() => decision(plugin)) },
      words,
    );
  return h(
    "article",
    { class: "card stack", "aria-label": name },
    h(
      "div",
      {},
      h("div", { class: "row spread" }, h("h3", {}, revealed(name)), h("span", { class: `badge ${tone}` }, label)),
      h("p", { class: "hint" }, revealed([KINDS[plugin.kind ?? ""], plugin.version].filter(Boolean).join(" · "))),
    ),
    plugin.description && h("p", {}, revealed(plugin.description)),
    plugin.reason &&
      !needsGrant &&
      h("p", { class: tone === "bad" ? "notice bad" : "hint" }, h("span", {}, withCode(plugin.reason))),
    asks.length > 0 &&
      h(
        "details",
        { open: isFile },
        h("summary", {}, "What it asks to do"),
        h(
          "ul",
          { class: "asks" },
          asks.map(({ text, isGranted }) =>
            h(
              "li",
              {},
              revealed(text),
              " ",
              isFile &&
                h("span", { class: `badge ${isGranted ? "good" : "warn"}` }, isGranted ? "allowed" : "not allowed"),
            ),
          ),
        ),
      ),
    granted.length > 0 && h("p", { class: "hint" }, `Allowed for ${granted.join(", ")}`),
    isFile && tools.length > 0 && h("p", { class: "hint" }, "Gives your assistant: ", revealed(tools.join(", "))),
    isFile &&
      h(
        "div",
        { class: "actions" },
        plugin.hash && needsGrant && button("Allow", "primary", allow),
        plugin.hash && status === "active" && granted.length > 0 && button("Change accounts", "", allow),
        button("Remove", "danger", remove),
      ),
  );
}
