// How to connect an assistant, once there is an account.

import { h } from "../dom.js";
import { withCode } from "../states.js";
import { button } from "./forms.js";

/** @param {object} entry What starts this server. */
export function assistant(entry) {
  const text = JSON.stringify({ mcpServers: { mailbay: entry } }, null, 2);
  const outcome = h("span", { class: "hint", role: "status" });
  const copy = async () => {
    const failure = () => "The browser did not allow that. Select the text, and copy it.";
    outcome.textContent = await navigator.clipboard.writeText(text).then(() => "Copied.", failure);
  };
  return h(
    "details",
    { class: "card" },
    h("summary", {}, "Connect an assistant"),
    h(
      "div",
      { class: "stack" },
      h("p", {}, "An assistant that already uses mailbay sees new accounts by itself."),
      h(
        "p",
        {},
        withCode(
          "In Claude Desktop, open Settings > Developer > Edit Config, add this to `claude_desktop_config.json`, and restart Claude. Cursor takes the same in `~/.cursor/mcp.json`.",
        ),
      ),
      h("pre", {}, text),
      h("div", { class: "actions" }, button("Copy", copy), outcome),
      h(
        "p",
        { class: "hint" },
        withCode(
          "`mailbay client-config claude-code` prints the entry for Claude Code, and `vscode` that for VS Code.",
        ),
      ),
    ),
  );
}
