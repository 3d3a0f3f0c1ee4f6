// Calls the desk's server, with the token that the page was opened with.

export class Failure extends Error {
  /** @param {{kind: string, message: string, suggestion?: string}} error */
  constructor({ kind, message, suggestion }) {
    super(message);
    /** The server's kind of error, or `stopped` or `unauthorized`. */
    this.kind = kind;
    this.suggestion = suggestion ?? "";
  }
}

/** Moves the token out of the address, so that it reaches neither a bookmark nor a shared screen. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
}

/**
 * A GET, or with a body a POST.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
export async function request(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const suggestion = "Run `mailbay desk`, or ask your assistant to open the desk.";
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Failure({ kind: "stopped", message: "mailbay has stopped, so this page is out of date.", suggestion });
  });
  if (response.ok) return response;
  if (response.status === 401)
    throw new Failure({ kind: "unauthorized", message: "This page has no key to the desk.", suggestion });
  const answer = await response.json().catch(() => ({}));
  throw new Failure(answer.error ?? { kind: "other", message: `mailbay refused the request (${response.status}).` });
}

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  return (await request(path, body)).json();
}
