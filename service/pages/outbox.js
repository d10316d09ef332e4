// Decisions on their way to the server. They go in order, each with a key, and are sent until they are answered.
// So the desk never waits for a save, and a lost answer does no harm.

import { pause, randomId } from "./http.js";
import { call } from "./session.js";

const SECONDS_TO_ANSWER = 8;
const SECONDS_UNTIL_STALLED = 2;

/** The decisions made in this tab, the last one last. A step's status is saving, saved, refused, undone, or final if it cannot be undone. */
export const steps = [];
/** By item: the step that the server refused, with its `problem`. */
export const refused = new Map();
/** By item: how it stands once everything has been saved. */
export const latest = new Map();
export const changes = new EventTarget();
const requests = [];
let sending = Promise.resolve();
let stalled = false;

export const unsent = () => requests.map(({ step }) => step.item.id);
export const isStalled = () => stalled;
export const flushed = () => sending;
export const standingSteps = () => steps.filter(({ status }) => status === "saving" || status === "saved");
const tell = (name = "change") => changes.dispatchEvent(new Event(name));

/** `typed` is what the edited inputs held, which comes back with the item if it is reopened. */
export function decide(item, decision, typed) {
  const step = { item, decision, typed, version: item.version + 1, status: "saving" };
  const corrections = { ...item.corrections, ...decision.values };
  const decided = {
    state: decision.verdict,
    reason: decision.reason,
    blind: false,
    corrections,
    splits: decision.splits ?? [],
    values: { ...item.values, ...corrections },
  };
  steps.push(step);
  refused.delete(item.id);
  enqueue(
    step,
    "decision",
    { ...decision, version: item.version, ask_about_duplicates: true },
    { ...item, ...decided },
  );
}

/** Takes a step back, and returns its item as it then stands. */
export function undo(step, desk) {
  const { item, version } = step;
  step.status = "undone";
  // Our decision before it stands again under the new version, unless someone else's came between.
  const earlier = standingSteps().findLast((each) => each.item.id === item.id);
  if (earlier?.version === item.version) earlier.version = version + 1;
  enqueue(step, "undo", { version, desk }, item);
  return latest.get(item.id);
}

export function forget(id) {
  if (refused.delete(id)) tell();
}

function enqueue(step, route, body, outcome) {
  latest.set(step.item.id, { ...outcome, version: body.version + 1 });
  if (requests.push({ step, route, body, key: randomId() }) === 1) sending = sendAll();
  tell();
}

async function sendAll() {
  while (requests.length) {
    const [request] = requests;
    const { step } = request;
    const timer = setTimeout(() => ((stalled = true), tell()), 1000 * SECONDS_UNTIL_STALLED);
    try {
      const item = await sendUntilAnswered(request);
      if (item.version >= latest.get(item.id).version) latest.set(item.id, item);
      if (step.status === "saving") step.status = "saved";
      requests.shift();
    } catch (problem) {
      await takeBack(request, problem);
    }
    clearTimeout(timer);
    stalled = false;
    tell();
    tell("answer");
  }
}

async function sendUntilAnswered({ step, route, body, key }) {
  for (let seconds = 0.25; ; seconds = Math.min(2 * seconds, 4)) {
    try {
      return await call("POST", `v1/items/${step.item.id}/${route}`, body, { key, seconds: SECONDS_TO_ANSWER });
    } catch (problem) {
      if (!problem.mayPass) throw problem;
      await pause(seconds);
    }
  }
}

/** Drops the later requests about the item too. They name versions that are now someone else's work. */
async function takeBack({ step }, problem) {
  const item = await call("GET", `v1/items/${step.item.id}`).catch(() => step.item);
  const dropped = requests.filter((each) => each.step.item.id === item.id);
  requests.splice(0, Infinity, ...requests.filter((each) => !dropped.includes(each)));
  // If only its undoing was refused, a decision stays saved.
  for (const each of dropped.toReversed()) each.step.status = each.route === "undo" ? "final" : "refused";
  latest.set(item.id, item);
  refused.set(item.id, { ...dropped.at(-1).step, item, problem });
}
