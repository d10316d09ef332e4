// The items that come next on a desk. They are held at the server and loaded ahead.

import { Problem, randomId } from "./http.js";
import * as outbox from "./outbox.js";
import { call } from "./session.js";
import { Sheet } from "./sheet.js";

const AHEAD = 3;
const SECONDS_BETWEEN_RENEWALS = 60;
const SECONDS_BETWEEN_TRIES = 2;
const MOST_SKIPPED = 1000;

export class Queue {
  name = randomId();
  /** @type {string[]} */
  skipped = [];
  /**
   * How many wait in all, or null before the server has said.
   * @type {number | null}
   */
  waiting = null;
  /** Whether the server has nothing more, as of now. */
  isSpent = false;
  /**
   * Why the last request for items failed.
   * @type {Problem | null}
   */
  problem = null;
  /**
   * The id of the item on the screen, if another desk has it open too.
   * @type {string | null}
   */
  taken = null;
  /** @type {Sheet[]} */
  #putBack = [];
  /** @type {Sheet[]} */
  #ahead = [];
  /** @type {Set<string>} */
  #toldOf = new Set();
  #isAsking = false;
  #isStale = false;

  /**
   * `showing()` gives the sheet on the screen. With `single`, it holds that one and loads no other.
   * @param {{batch: string | null, single: boolean, signal: AbortSignal, showing: () => Sheet | null, onChange: () => void}} desk
   */
  constructor({ batch, single, signal, showing, onChange }) {
    this.batch = batch;
    this.single = single;
    this.signal = signal;
    this.showing = showing;
    this.onChange = onChange;
    const timer = setInterval(() => this.refill(), 1000 * SECONDS_BETWEEN_RENEWALS);
    const leave = () => call("DELETE", `v1/review/desks/${this.name}`, null, { keepalive: true }).catch(() => {});
    addEventListener("pagehide", leave, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      outbox.flushed().then(leave);
    });
  }

  next() {
    return this.#putBack.shift() ?? this.#ahead.shift() ?? null;
  }

  /**
   * Makes a sheet the next one, with all that was typed on it.
   * @param {Sheet} sheet
   */
  putBack(sheet) {
    this.remove(sheet.item.id);
    this.#putBack.unshift(sheet);
  }

  /**
   * Takes an item out of the queue, and returns its sheet if it had one.
   * @param {string} id
   */
  remove(id) {
    const sheet = [...this.#putBack, ...this.#ahead].find(({ item }) => item.id === id);
    /** @param {Sheet[]} sheets */
    const others = (sheets) => sheets.filter(({ item }) => item.id !== id);
    [this.#putBack, this.#ahead] = [others(this.#putBack), others(this.#ahead)];
    return sheet;
  }

  async refill() {
    [this.#isStale, this.isSpent, this.problem] = [true, false, null];
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      while (this.#isStale && !this.signal.aborted) {
        this.#isStale = false;
        await this.#ask();
        this.isSpent = !this.#isStale && !this.#ahead.length;
        this.onChange();
      }
    } catch (problem) {
      this.problem = Problem.from(problem);
      if (this.problem.mayPass) setTimeout(() => this.refill(), 1000 * SECONDS_BETWEEN_TRIES);
      this.onChange();
    } finally {
      this.#isAsking = false;
    }
  }

  async #ask() {
    const showing = this.showing()?.item.id;
    if (this.single && !showing) return;
    const skip = [...this.skipped, ...outbox.unsent()].slice(-MOST_SKIPPED);
    /** @type {Api.Turn} */
    const turn = await call("POST", "v1/review/next", {
      desk: this.name,
      batch: this.batch,
      skip,
      showing,
      ahead: this.single ? 0 : AHEAD,
    });
    const here = [this.showing(), ...this.#putBack].filter((sheet) => sheet !== null);
    const sheets = [];
    for (const item of [turn.item, ...turn.ahead].filter((item) => item !== null)) {
      // An answer may be older than a decision that was made while it was on its way.
      if (item.version < outbox.versionOf(item.id) || this.skipped.includes(item.id)) continue;
      const same = [...here, ...this.#ahead].find(
        (sheet) => sheet.item.id === item.id && sheet.item.version === item.version,
      );
      same?.update(item);
      if (item.state === "waiting" && !this.single && !here.some((sheet) => sheet.item.id === item.id))
        sheets.push(same ?? new Sheet(item));
    }
    [this.#ahead, this.waiting] = [sheets, turn.waiting];
    this.taken = showing && turn.taken && !this.#toldOf.has(showing) ? showing : null;
    if (this.taken) this.#toldOf.add(this.taken);
  }
}
