// How records are put into words.

import { html } from "./dom.js";

// Any other field is labelled with its name.
/** @type {Record<string, string>} */
const LABELS = {
  courtesy_amount: "Amount in figures",
  legal_amount: "Amount in words",
  micr: "MICR line",
  signature: "Signed",
  payer_id: "Who paid",
};
/** @type {Record<string, string>} */
const STATES = {
  accepted: "Accepted",
  waiting: "To review",
  confirmed: "Confirmed",
  rejected: "Left out",
  failed: "Unreadable",
};
/** @type {Record<string, string>} */
const UNCOUNTED = { duplicates: "Duplicate", "not checks": "Not a check", returns: "Return", credits: "Credit" };
const QUOTING_THE_AMOUNT = [
  "amount_mismatch",
  "keyed_mismatch",
  "zero_amount",
  "over_limit",
  "serial_reused",
  "issue_mismatch",
];

/** @param {string} state */
export const stateName = (state) => STATES[state];
/** @param {string} kind */
export const badge = (kind, words = STATES[kind]) => html("span", { class: `badge ${kind}` }, words);
/** @param {Api.Item} item */
export const badgesOf = ({ state, group }) => [badge(state), UNCOUNTED[group] && badge("rejected", UNCOUNTED[group])];
/** @param {string} amount */
export const grouped = (amount) => amount.replace(/\B(?=(\d{3})+\.)/g, ",");
/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
/** @param {string} day */
export const spelled = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
/** @param {string} name */
export const labelOf = (name) => LABELS[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
/** @type {(name: string, value: string | null) => string} */
export const shown = (name, value) => (value && name.endsWith("amount") ? grouped(value) : (value ?? ""));

/**
 * "amount" for a whole check, or the one field of a crop.
 * @param {Api.Item} item
 */
export const mainField = (item) => Object.keys(item.values)[0];

/** @param {Api.Source} source */
export function placeOf({ path, page, item }) {
  return [path ?? "Upload", page > 1 && `page ${page}`, item > 1 && `item ${item}`].filter(Boolean).join(", ");
}

/**
 * What a person should know of an item as it stands. Nothing gives away the amount of a blind one.
 * @param {Api.Item} item
 */
export function notesOn({ record, notes, blind, state, reason }) {
  const kind = record.source.x9?.kind ?? "check";
  return [
    state === "rejected" && reason && `Left out: ${reason}.`,
    record.error?.message,
    blind && "Drawn at random to measure the reader, so its reading is hidden. Key it from the picture.",
    ...Object.entries(notes).map(([cause, sentence]) => !(blind && QUOTING_THE_AMOUNT.includes(cause)) && sentence),
    ...(record.source.warnings ?? []),
    ...(record.source.x9?.warnings ?? []),
    kind !== "check" && `This is a ${kind}, and stays out of the check total.`,
  ].flatMap((note) => note || []);
}
