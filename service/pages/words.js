// How records are put into words.

import { html } from "./dom.js";
import { schema } from "./schema.js";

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

/** @param {string} state */
export const stateName = (state) => STATES[state];
/** @param {string} kind */
export const badge = (kind, words = STATES[kind]) => html("span", { class: `badge ${kind}` }, words);
/** @param {Api.Item} item */
export const badgesOf = ({ state, group, sent_in, returned_as }) => [
  badge(state),
  UNCOUNTED[group] && badge("rejected", UNCOUNTED[group]),
  sent_in && badge("accepted", "Sent"),
  returned_as && badge("failed", "Returned"),
];
/** @param {string} amount */
export const grouped = (amount) => amount.replace(/\B(?=(\d{3})+\.)/g, ",");
/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
/** @param {string} name */
export const labelOf = (name) => schema.fields[name].label;
/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
/** @type {(name: string, value: string | null) => string} */
export const shown = (name, value) => (value && schema.fields[name].holds === "money" ? grouped(value) : (value ?? ""));

/**
 * "amount" for a whole check, or the one field of a crop.
 * @param {Api.Item} item
 */
export const mainField = (item) => Object.keys(item.values)[0];

/**
 * What a person has decided, such as "120.00" or "left out".
 * @param {Api.Item} item
 */
export const outcomeOf = (item) =>
  item.state === "rejected" ? "left out" : shown(mainField(item), item.values[mainField(item)]);

/** @param {Api.Source} source */
export function placeOf({ path, page, item }) {
  return [path ?? "Upload", page > 1 && `page ${page}`, item > 1 && `item ${item}`].filter(Boolean).join(", ");
}

/**
 * What a person should know of an item as it stands. Nothing gives away the amount of a blind one.
 * Those that need a decision come first. `opened` is an obstacle that the item was opened for.
 * @param {Api.Item} item
 * @param {string} [opened]
 * @returns {{text: string, needsDecision: boolean}[]}
 */
export function notesOn({ record, notes, blind, state, reason, reasons, obstacles }, opened) {
  const kind = record.source.x9?.kind ?? "check";
  const open = [...(state === "waiting" ? reasons : []), ...obstacles.filter((code) => code === opened)];
  /** @param {string} code */
  const sentence = (code) =>
    (!(blind && schema.causes[code].tells_amount) && notes[code]) || schema.causes[code].sentence;
  const toDecide = [state === "failed" && record.error?.message, ...[...new Set(open)].map(sentence)];
  const toKnow = [
    state === "rejected" && reason && `Left out: ${reason}.`,
    state !== "failed" && record.error?.message,
    blind && "Drawn at random to measure the reader, so its reading is hidden. Key it from the picture.",
    ...Object.keys(notes).map((code) => !open.includes(code) && sentence(code)),
    ...(record.source.warnings ?? []),
    ...(record.source.x9?.warnings ?? []),
    kind !== "check" && `This is a ${kind}, and stays out of the check total.`,
    record.source.x9?.return_reason && `The bank's reason: ${record.source.x9.return_reason}.`,
  ];
  return [toDecide, toKnow].flatMap((texts) =>
    texts.flatMap((text) => (text ? { text, needsDecision: texts === toDecide } : [])),
  );
}
