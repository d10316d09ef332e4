// Values as a clerk types them: their plain spelling, and the slips that are worth a question.

import { grouped, spelled } from "./words.js";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** @type {Record<string, string>} */
const MICR_KEYS = { t: "⑆", a: "⑇", o: "⑈", d: "⑉", "-": "⑉" };
/** @type {Record<string, string>} */
const ANSWERS = { y: "yes", yes: "yes", n: "no", no: "no" };
const FIRST_LIKELY_YEAR = 1990;
const TIMES_TOO_LARGE = 20;

/** A value that cannot be taken. Its message says how to write it. */
export class Mistyped extends Error {}

/** @type {(text: string, advice: string) => never} */
function refuse(text, advice) {
  throw new Mistyped(`“${text}” ${advice}`);
}

/** @param {string} text */
export function parseAmount(text) {
  const bare = text.trim().replace(/^([$£€₹]|rs\.?)\s*/i, "");
  // Three digits after a lone point could be thousands or a slip, so 1.234 matches neither.
  const [, whole, cents = ""] =
    bare.match(/^(\d*|[1-9]\d{0,2}(?:[, ']\d{2,3})*[, ']\d{3})(?:\.(\d{0,2}))?$/) ??
    bare.match(/^(\d+|[1-9]\d{0,2}(?:[. ']\d{3})+),(\d{1,2})$/) ??
    [];
  if (whole === undefined || !/\d/.test(bare)) refuse(text, "is not clearly an amount. Write it like 1234.50.");
  const units = whole.replace(/\D/g, "").replace(/^0+/, "") || "0";
  return units.length > 12 ? refuse(text, "is too large for a check.") : `${units}.${cents.padEnd(2, "0")}`;
}

/**
 * The days that a text may mean. The one in the country's order, or else the American one, comes first.
 * @param {string} text
 * @param {string | null} order
 */
function daysMeant(text, order) {
  const unboxed = text.replace(/^((?:19|20)\d\d)([01]\d)([0-3]\d)$/, (all, ...parts) =>
    parts[1] > 12 ? all : parts.slice(0, 3).join(" "),
  );
  const parts =
    unboxed
      .replace(/^(\d\d)(\d\d)(\d\d|\d{4})$/, "$1 $2 $3")
      .toLowerCase()
      .replace(/(?<=\d)(st|nd|rd|th)\b/, "")
      .match(/\d+|\p{L}+/gu) ?? [];
  if (parts.length !== 3) return [];
  const [a, b, c] = parts;
  const orders = /^\d{4}$/.test(a)
    ? [[a, b, c]]
    : order === "dmy"
      ? [
          [c, b, a],
          [c, a, b],
        ]
      : [
          [c, a, b],
          [c, b, a],
        ];
  const days = orders.flatMap(([year, month, day]) => {
    const number = /\d/.test(month) ? month : String(MONTHS.indexOf(month.slice(0, 3)) + 1);
    const iso = `${year.length === 2 ? 20 : ""}${year}-${number.padStart(2, "0")}-${day.padStart(2, "0")}`;
    return /^\d{4}-\d\d-\d\d$/.test(iso) && new Date(iso).toJSON()?.startsWith(iso) ? [iso] : [];
  });
  return [...new Set(days)];
}

/** @param {string} text */
export const withMicrSymbols = (text) => text.replace(/[taod-]/gi, (key) => MICR_KEYS[key.toLowerCase()]);

/** @type {(pattern: RegExp, advice: string) => (text: string) => string} */
const matching = (pattern, advice) => (text) => (pattern.test(text) ? text : refuse(text, advice));
const digits = matching(/^\d+$/, "is not digits alone.");
/** @type {Record<string, (text: string, item: Api.Item) => string>} */
const PARSERS = {
  date: (text, item) =>
    daysMeant(text, item.date_order)[0] ??
    refuse(text, `is not a date. Write it like ${item.date_order === "dmy" ? "31/12/2026" : "12/31/2026"}.`),
  micr: matching(/^[\d ⑆⑇⑈⑉]+$/, "may hold only digits, spaces and the four symbols."),
  signature: (text) => ANSWERS[text.toLowerCase()] ?? refuse(text, "is neither yes nor no."),
  country: matching(/^[a-z]{2}$/i, "is not a code of two letters, such as us."),
  currency: matching(/^[a-z]{3}$/i, "is not a code of three letters, such as EUR."),
  check_number: digits,
  digits,
};

/**
 * Returns the value as the server takes it, or null for a blank one. Throws Mistyped.
 * @param {string} name
 * @param {string} typed
 * @param {Api.Item} item
 */
export function parse(name, typed, item) {
  const text = typed.trim();
  return text ? (name.endsWith("amount") ? parseAmount : (PARSERS[name] ?? String))(text, item) : null;
}

/**
 * Returns a question about a value that can be taken and is probably a slip. `readings` are the reader's, best first.
 * @param {string} name
 * @param {string} typed
 * @param {Api.Item} item
 * @param {string[]} readings
 */
export function doubtAbout(name, typed, item, readings) {
  const value = parse(name, typed, item);
  if (!value) return null;
  if (name.endsWith("amount")) return doubtAboutAmount(typed, value, readings);
  return name === "date" ? doubtAboutDate(typed.trim(), value, item) : name === "micr" && doubtAboutMicr(value);
}

/**
 * @param {string} typed
 * @param {string} value
 * @param {string[]} readings
 */
function doubtAboutAmount(typed, value, readings) {
  const [amount, best] = [Number(value), Number(readings[0])];
  if (!amount) return "The amount is zero. Is that what the check says?";
  if (/[.,]/.test(typed) || readings.includes(value) || amount < 100) return null;
  const withCents = (amount / 100).toFixed(2);
  const isLikelier =
    readings.includes(withCents) || (best ? amount >= TIMES_TOO_LARGE * best : amount >= 1000 && amount % 50);
  return isLikelier && `With no decimal point this is ${grouped(value)}. Did you mean ${grouped(withCents)}?`;
}

/**
 * @param {string} typed
 * @param {string} value
 * @param {Api.Item} item
 */
function doubtAboutDate(typed, value, item) {
  const year = value.slice(0, 4);
  if (Number(year) < FIRST_LIKELY_YEAR || Number(year) > new Date().getFullYear() + 1)
    return `The year is ${year}. Is that what the check says?`;
  const [, other] = daysMeant(typed, item.date_order);
  return other && !item.date_order && `This is taken as ${spelled(value)}, and could be ${spelled(other)}.`;
}

/** @param {string} line */
function doubtAboutMicr(line) {
  if (!line.includes("⑆")) return "The MICR line has no transit symbol, so it gives no routing number. Type T for it.";
  const [, routing] = line.replaceAll(" ", "").match(/⑆(\d+)⑆/) ?? [];
  if (!routing) return null; // only American ones have a check digit
  const sum = [...routing].reduce((total, digit, at) => total + Number(digit) * [3, 7, 1][at % 3], 0);
  return (
    (routing.length !== 9 || sum % 10) && `The routing number ${routing} fails its checksum. Look at each digit again.`
  );
}
