// Others' words, times and amounts, as a person should see them.

import { h } from "./dom.js";

const UNSEEN = /((?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;
/** Emoji, and scripts such as Persian and Hindi, are spelt with joiners and selectors. */
const SPELLING = new RegExp(
  String.raw`(\p{RGI_Emoji}|(?<=[[\p{L}\p{M}]--[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{DI}]])\p{Join_Control})`,
  "v",
);

/**
 * Text in which each character that would hide or reorder something is shown by its number.
 * @param {string} text
 */
export function revealed(text) {
  /** @param {string} character */
  const mark = (character) => {
    const number = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return h("span", { class: "unseen", title: "An invisible character" }, `U+${number}`);
  };
  /** @param {string} piece */
  const marked = (piece) => piece.split(UNSEEN).map((part, index) => (index % 2 ? mark(part) : part));
  const lines = text.replaceAll("\r\n", "\n");
  const shown = h("bdi");
  const pieces = UNSEEN.test(lines) ? lines.split(SPELLING) : [lines];
  for (const piece of pieces.flatMap((piece, index) => (index % 2 ? piece : marked(piece)))) shown.append(piece);
  return shown;
}

/**
 * The time of day for today, and otherwise the date too.
 * @param {string | number} time As `Date` takes it.
 */
export function when(time) {
  const [date, now] = [new Date(time), new Date()];
  if (Number.isNaN(date.getTime())) return h("span", {}, time);
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  /** @type {Intl.DateTimeFormatOptions} */
  const day = date.toDateString() === now.toDateString() ? {} : { day: "numeric", month: "short", year };
  return h(
    "time",
    { datetime: date.toISOString() },
    date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" }),
  );
}

/**
 * @param {number} count
 * @param {string} noun One whose plural ends in s.
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
