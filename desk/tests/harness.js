// What every scenario uses. A Rust test starts it (tests/support/browser.rs), and answers what it asks.

import axe from "axe-core";
import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const PATIENCE_MS = Number(process.env.DESK_PATIENCE_MS ?? 60_000);
const WIDE = { width: 1360, height: 860 };
const NARROW = { width: 360, height: 740 };
/** Chromium reports each refused call of the API, which the page handles, and each thing that it denies a mail. */
const EXPECTED = /\/api\/|^about:srcdoc/;

const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const nextAnswer = async () => JSON.parse((await answers.next()).value);

/** The desk's address with its token, and whatever the Rust test gave. @type {{address: string, given: any, browser: string}} */
const start = await nextAnswer();
export const { address, given } = start;

/**
 * Has the Rust test do something, and gives its answer.
 * @param {unknown} request
 * @returns {Promise<any>}
 */
export function ask(request) {
  console.log(JSON.stringify(request));
  return nextAnswer();
}

/**
 * Runs the steps, which fail on any console error and on any request to another origin.
 * `open("#/plugins")` gives a new tab of the desk.
 * @param {(tools: {open: (route?: string) => Promise<Page>, browser: import("playwright-core").Browser}) => Promise<void>} steps
 */
export async function scenario(steps) {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath: start.browser, args });
  const context = await browser.newContext({ viewport: WIDE, locale: "en-GB", timezoneId: "UTC" });
  const { origin } = new URL(address);
  /** @type {string[]} */
  const faults = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on("console", (message) => {
    const { url } = message.location();
    if (message.type() === "error" && !EXPECTED.test(url)) faults.push(`${url}: ${message.text()}`);
  });
  /** @param {import("playwright-core").Request} request */
  const note = (request) => {
    const isForeign = /^http/.test(request.url()) && new URL(request.url()).origin !== origin;
    if (isForeign && request.failure()?.errorText !== "csp") faults.push(`A request to ${request.url()}`);
  };
  context.on("requestfinished", note).on("requestfailed", note);
  if (process.env.DESK_FROM_DISK) {
    await context.route(
      (url) => url.origin === origin && !url.pathname.startsWith("/api/"),
      (route) => {
        const file = new URL(route.request().url()).pathname.slice(1) || "index.html";
        return route.fulfill({ path: join(import.meta.dirname, "../page", file) });
      },
    );
  }
  const open = async (route = "") => {
    const page = await context.newPage();
    await page.goto(address);
    if (route) await page.evaluate((hash) => void (location.hash = hash), route);
    return page;
  };
  try {
    await steps({ open, browser });
    assert.deepEqual(faults, []);
  } catch (error) {
    for (const page of context.pages()) console.error(await page.locator("body").innerText());
    console.error(faults);
    throw error;
  } finally {
    await browser.close();
    process.stdin.destroy();
  }
}

/**
 * Checks the page as it stands, wide and at 360 px, light and dark: axe finds nothing serious, and nothing scrolls
 * sideways. With DESK_SCREENSHOTS, it leaves a picture of each in that folder.
 * @param {Page} page
 * @param {string} name
 */
export async function inspect(page, name) {
  await page.evaluate(axe.source);
  for (const viewport of [NARROW, WIDE]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
      await page.emulateMedia({ colorScheme });
      const [look, folder] = [`${name}-${viewport.width}-${colorScheme}`, process.env.DESK_SCREENSHOTS];
      if (folder) await page.screenshot({ path: join(folder, `${look}.png`), fullPage: true, caret: "initial" });
      const overflow = await page.evaluate(() =>
        Math.max(...[...document.querySelectorAll("html, dialog")].map((it) => it.scrollWidth - it.clientWidth)),
      );
      assert.equal(overflow, 0, `${look} scrolls sideways`);
      // Each width and each scheme once, since axe is slow.
      if ((viewport === NARROW) === (colorScheme === "dark")) assert.deepEqual(await seriousFindings(page), [], look);
    }
  }
}

/** @param {Page} page */
async function seriousFindings(page) {
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate(
    `axe.run({ iframes: false, preload: false, resultTypes: ["violations"] })`,
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/**
 * Waits until these words can be seen.
 * @param {Page | import("playwright-core").Locator | import("playwright-core").FrameLocator} within
 * @param {string | RegExp} words
 */
export function sees(within, words) {
  return within.getByText(words).filter({ visible: true }).first().waitFor();
}

/**
 * Presses Tab until the element has the focus.
 * @param {import("playwright-core").Locator} target
 */
export async function tabTo(target) {
  for (let presses = 0; presses < 100; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press("Tab");
  }
  assert.fail(`Tab does not reach ${target}`);
}
