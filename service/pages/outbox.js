// Decisions on their way to the server. They go in order, each with a key, and are sent until they are answered.
// So the desk never waits for a save, and a lost answer does no harm.

import { Problem, pause, randomId } from "./http.js";
import { call, fetchItem } from "./session.js";

/**
 * @typedef {object} Step A decision that was made in this tab.
 * @property {Api.Item} item As it was before
 * @property {Api.Decision} decision
 * @property {Typed} typed It comes back with the item if that is reopened
 * @property {number} version The item's, once the decision is saved
 * @property {"saving" | "saved" | "refused" | "undone" | "final"} status A final one is saved, and cannot be undone
 */
/** @typedef {Step & {problem: Problem, shownAt?: string}} Refusal `shownAt` names the desk that has taken it back. */
/** @typedef {{step: Step, route: "decision" | "undo", body: {version: number}, key: string}} Request */

const SECONDS_TO_ANSWER = 8;
const SECONDS_UNTIL_STALLED = 2;
const [UNSENT, DRAFT] = ["checkreader unsent", "checkreader draft"];

/**
 * The decisions made in this tab, the last one last.
 * @type {Step[]}
 */
export const steps = [];
/**
 * By item: the step that the server refused, with its `problem`.
 * @type {Map<string, Refusal>}
 */
export const refused = new Map();
/**
 * By item: how it stands once everything has been saved.
 * @type {Map<string, Api.Item>}
 */
export const latest = new Map();
export const changes = new EventTarget();
/** @type {Request[]} */
const requests = [];
let sending = Promise.resolve();
let stalled = false;
let sender = "";

export const unsent = () => requests.map(({ step }) => step.item.id);
export const isStalled = () => stalled;
export const flushed = () => sending;
export const stepsInForce = () => steps.filter(({ status }) => status === "saving" || status === "saved");
/**
 * The item's version once everything has been saved, or 0 if it was not decided in this tab.
 * @param {string} id
 */
export const versionOf = (id) => latest.get(id)?.version ?? 0;

function tell(name = "change") {
  sessionStorage.setItem(UNSENT, JSON.stringify({ who: sender, requests }));
  changes.dispatchEvent(new Event(name));
}

/**
 * Sends what was unsent when this tab was last loaded, unless that was another person's.
 * @param {string} who
 */
export function resume(who) {
  /** @type {{who?: string, requests?: Request[]}} */
  const before = JSON.parse(sessionStorage.getItem(UNSENT) ?? "{}");
  sender = who;
  requests.push(...(before.who === who ? (before.requests ?? []) : []));
  steps.push(...requests.filter(({ route }) => route === "decision").map(({ step }) => step));
  if (requests.length) sending = sendAll();
  tell();
}

/** @type {(item: Api.Item, typed: Typed) => void} */
export const keepDraft = ({ id, version }, typed) =>
  sessionStorage.setItem(DRAFT, JSON.stringify({ key: `${sender} ${id} ${version}`, typed }));

/**
 * Returns what was typed on the item when the page was reloaded.
 * @param {Api.Item} item
 * @returns {Typed | null}
 */
export function takeDraft({ id, version }) {
  const { key, typed } = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
  if (key !== `${sender} ${id} ${version}`) return null;
  sessionStorage.removeItem(DRAFT);
  return typed;
}

/**
 * @param {Api.Item} item
 * @param {Api.Decision} decision
 * @param {Typed} typed
 */
export function decide(item, decision, typed) {
  /** @type {Step} */
  const step = { item, decision, typed, version: item.version + 1, status: "saving" };
  const corrections = { ...item.corrections, ...decision.values };
  const decided = {
    state: decision.verdict,
    reason: decision.reason ?? null,
    blind: false,
    corrections,
    splits: decision.splits ?? item.splits,
    ...(decision.applied && { applied: decision.applied, applied_by: /** @type {const} */ ("reviewer") }),
    reviewed_by: sender,
    values: { ...item.values, ...corrections },
  };
  steps.push(step);
  refused.delete(item.id);
  const body = { ...decision, version: item.version, ask_about_duplicates: true };
  enqueue(step, "decision", body, { ...item, ...decided });
}

/**
 * Takes a step back, and returns its item as it then stands.
 * @param {Step} step
 * @param {string} desk
 */
export function undo(step, desk) {
  const { item, version } = step;
  step.status = "undone";
  // Our decision before it stands again under the new version, unless someone else's came between.
  const earlier = stepsInForce().findLast((each) => each.item.id === item.id);
  if (earlier?.version === item.version) earlier.version = version + 1;
  const body = { version, desk };
  return enqueue(step, "undo", body, item);
}

/** @param {string} id */
export function forget(id) {
  if (refused.delete(id)) tell();
}

/**
 * Returns the item as it will be once the request is answered.
 * @param {Step} step
 * @param {Request["route"]} route
 * @param {Request["body"]} body
 * @param {Api.Item} outcome
 */
function enqueue(step, route, body, outcome) {
  const item = { ...outcome, version: body.version + 1 };
  latest.set(item.id, item);
  if (requests.push({ step, route, body, key: randomId() }) === 1) sending = sendAll();
  tell();
  return item;
}

async function sendAll() {
  while (requests.length) {
    const [request] = requests;
    const { step } = request;
    const timer = setTimeout(() => {
      stalled = true;
      tell();
    }, 1000 * SECONDS_UNTIL_STALLED);
    try {
      const item = await sendUntilAnswered(request);
      if (item.version >= versionOf(item.id)) latest.set(item.id, item);
      if (step.status === "saving") step.status = "saved";
      requests.shift();
    } catch (problem) {
      await takeBack(request, Problem.from(problem));
    }
    clearTimeout(timer);
    stalled = false;
    tell();
    tell("answer");
  }
}

/**
 * @param {Request} request
 * @returns {Promise<Api.Item>}
 */
async function sendUntilAnswered({ step, route, body, key }) {
  for (let seconds = 0.25; ; seconds = Math.min(2 * seconds, 4)) {
    try {
      return await call("POST", `v1/items/${step.item.id}/${route}`, body, { key, seconds: SECONDS_TO_ANSWER });
    } catch (problem) {
      if (!Problem.from(problem).mayPass) throw problem;
      await pause(seconds);
    }
  }
}

/**
 * Drops the later requests about the item too. They name versions that are now someone else's work.
 * @param {Request} request
 * @param {Problem} problem
 */
async function takeBack({ step }, problem) {
  const item = await fetchItem(step.item.id).catch(() => step.item);
  const dropped = requests.filter((each) => each.step.item.id === item.id);
  requests.splice(0, Infinity, ...requests.filter((each) => !dropped.includes(each)));
  // If only its undoing was refused, a decision stays saved.
  for (const each of dropped.toReversed()) each.step.status = each.route === "undo" ? "final" : "refused";
  latest.set(item.id, item);
  refused.set(item.id, { ...dropped[dropped.length - 1].step, item, problem });
}
