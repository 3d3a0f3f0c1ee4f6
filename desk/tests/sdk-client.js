// Makes tool calls with the official SDK, gives each its answer, and prints what was asked and what came back.
// The plan comes as JSON on stdin, from tests/desk/in_client.rs.
import { json } from "node:stream/consumers";
import { Client } from "../../target/tools/sdk/node_modules/@modelcontextprotocol/client/dist/index.mjs";
import { StdioClientTransport } from "../../target/tools/sdk/node_modules/@modelcontextprotocol/client/dist/stdio.mjs";

/**
 * @typedef {{ action: "accept" | "decline" | "cancel", content?: Record<string, boolean> }} Answer
 * @typedef {{ name: string, arguments: Record<string, unknown>, answer: Answer | null }} Call A null answer is an error.
 * @typedef {{ command: string, env: Record<string, string>, handshake: boolean, calls: Call[] }} Plan
 */

const { command, env, handshake, calls } = /** @type {Plan} */ (await json(process.stdin));
const client = new Client(
  { name: "official-sdk", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: handshake ? "legacy" : { pin: "2026-07-28" } },
  },
);
await client.connect(new StdioClientTransport({ command, args: ["serve"], env }));

const outcomes = [];
for (const { answer, ...call } of calls) {
  /** @type {unknown[]} */
  const forms = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    forms.push(params);
    if (!answer) throw new Error("The form cannot be shown.");
    return answer;
  });
  outcomes.push({ forms, result: await client.callTool(call).catch(String) });
}
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), outcomes }));
await client.close();
