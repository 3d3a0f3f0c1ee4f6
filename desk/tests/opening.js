// How long the page takes to show its list and the first mail, with each of the given desks in turn.

import { ask, given, scenario } from "./harness.js";

const ROUNDS = 9;

await scenario(async ({ browser }) => {
  /** @type {{address: string, times: number[]}[]} */
  const desks = given.map((/** @type {string} */ address) => ({ address, times: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { address, times } of desks) {
      const page = await browser.newPage();
      await page.goto(address, { waitUntil: "commit" });
      const shown = await page.waitForFunction(() => document.querySelector(".letter") && performance.now());
      times.push(Number(await shown.jsonValue()));
      await page.close();
    }
  }
  await ask(desks.map(({ times }) => times.toSorted((one, other) => one - other)[Math.floor(ROUNDS / 2)]));
});
