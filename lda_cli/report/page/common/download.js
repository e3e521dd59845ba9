// Saving files from the page.

import { data } from "./data.js";
import { make } from "./dom.js";

const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/u; // as in corpus/tables.py
const BYTE_ORDER_MARK = "\uFEFF"; // without it, Excel misreads UTF-8

export function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const fileName = (name, ending) => `${`${data.title} ${name}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(-100)}.${ending}`;

const quoted = (text) => (/["\t\r\n,;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export const delimited = (rows, separator) => rows.map((cells) => `${cells.map((cell) => quoted(String(cell ?? ""))).join(separator)}\n`).join("");

// For a spreadsheet, so text that could act as a formula gets an apostrophe.
export function downloadCsv(name, rows) {
  const defused = (cell) => (typeof cell === "string" && FORMULA.test(cell) ? `'${cell}` : cell);
  download(fileName(name, "csv"), BYTE_ORDER_MARK + delimited(rows.map((cells) => cells.map(defused)), ","), "text/csv");
}
