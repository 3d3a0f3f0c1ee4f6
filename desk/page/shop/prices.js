// Imports a price list: choose a file, see how it is read, settle doubts, and only then confirm.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { failed, loading } from "../states.js";
import { revealed } from "../words.js";

/** @typedef {Record<string, string | number | null | undefined>} Row */
/**
 * @typedef {object} Account
 * @property {number} products
 * @property {number} outOfStock
 * @property {number} leftOutCount
 * @property {string | null} encoding
 * @property {string} currency
 * @property {boolean} pricesIncludeVat
 * @property {Row[]} columns
 * @property {Row[]} examples
 * @property {Row[]} leftOut
 * @property {string[]} notes
 * @property {{path: string, previous: string | null}[]} [written]
 */

const MAX_FILE_BYTES = 32 << 20;
const CHOICES = {
  name_column: "Name column",
  price_column: "Price column",
  unit_column: "Unit column",
  encoding: "Encoding",
};

export function pricesPage() {
  const chooser = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods" });
  const inputs = Object.entries(CHOICES).map(([name, label]) => ({
    label,
    input: h("input", { name, placeholder: "Automatic" }),
  }));
  const result = h("div", { class: "stack" });
  const form = h(
    "form",
    { class: "stack tight", hidden: true },
    h("p", { class: "muted" }, "If it is misread, give a column's title or number, or an encoding such as shift_jis."),
    h(
      "div",
      { class: "shop-choices" },
      inputs.map(({ label, input }) => h("label", { class: "field" }, label, input)),
    ),
    h("div", {}, h("button", {}, "Read again")),
  );
  /** Only the latest request is shown. */
  let turn = 0;

  /**
   * @param {string} waiting
   * @param {() => Promise<Node[]>} work
   */
  async function show(waiting, work) {
    const own = ++turn;
    fill(result, loading(waiting));
    const shown = await work().catch((error) => [failed(error)]);
    if (own === turn) fill(result, shown);
  }

  function preview() {
    const file = chooser.files?.[0];
    form.hidden = !file;
    const choices = Object.fromEntries(inputs.map(({ input }) => [input.name, input.value.trim() || null]));
    return show("Reading the file…", async () => {
      if (!file) return [];
      const request = { ...choices, file: { name: file.name, base64: await encoded(file) } };
      const account = await call("shop/import", { ...request, dry_run: true });
      const button = h("button", { class: "primary", onclick: () => confirm(request) }, "Replace the catalogue");
      return [...described(account), h("div", {}, button)];
    });
  }

  /** @param {object} request The one that was shown, whatever has become of the file since. */
  async function confirm(request) {
    const done = h("p", { class: "notice", role: "status", tabindex: -1 });
    await show("Importing…", async () => {
      /** @type {Account} */
      const { products, written } = await call("shop/import", request);
      const previous = written?.[0]?.previous;
      fill(done, `Products imported: ${products}.`, previous && ` The old catalogue is ${previous}.`);
      [chooser.value, form.hidden] = ["", true];
      return [done];
    });
    done.focus();
  }

  chooser.addEventListener("change", () => {
    form.reset();
    preview();
  });
  form.addEventListener("input", () => show("", async () => []));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    preview();
  });
  return h(
    "div",
    { class: "stack shop-prices" },
    h("h2", {}, "Import a price list"),
    h("p", { class: "muted" }, "A CSV or Excel file, or a web shop's export. Nothing changes until you confirm."),
    h("label", { class: "field" }, "Price list file", chooser),
    form,
    result,
  );
}

/** @param {Account} account */
function described({ products, outOfStock, leftOutCount, encoding, currency, pricesIncludeVat, notes, ...rows }) {
  const counts = `Products: ${products}. Out of stock: ${outOfStock}. Rows left out: ${leftOutCount}.`;
  const fields = { name: "Name", dimension: "Size", price: "Price", unit: "Unit", sku: "SKU", stock: "Stock" };
  return [
    h("p", { class: "notice", role: "status" }, counts, encoding && ` Read as ${encoding}.`),
    ...notes.map((note) => h("p", {}, revealed(note))),
    ...table("Columns", rows.columns, { sheet: "Sheet", number: "Column", title: "Title", readAs: "Used as" }),
    ...table(`The first products, in ${currency} ${pricesIncludeVat ? "with" : "without"} VAT`, rows.examples, fields),
    ...table("Left out", rows.leftOut, { sheet: "Sheet", line: "Line", text: "Row", reason: "Why" }),
  ];
}

/**
 * Leaves out the fields that no row has.
 * @param {string} title
 * @param {Row[]} rows
 * @param {Record<string, string>} titles
 */
function table(title, rows, titles) {
  const fields = Object.keys(titles).filter((field) => rows.some((row) => (row[field] ?? "") !== ""));
  const head = fields.map((field) => h("th", { scope: "col" }, titles[field]));
  const cells = (/** @type {Row} */ row) => fields.map((field) => h("td", {}, revealed(String(row[field] ?? ""))));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  const whole = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  return rows.length ? [h("h3", {}, title), h("section", { tabindex: 0, "aria-label": title }, whole)] : [];
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function encoded(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over the limit of 32 MiB.`);
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}
