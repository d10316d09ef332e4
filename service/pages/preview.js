// What the server makes of the typing on a sheet. It is asked at each edit, so that Enter seldom has to wait.

import * as outbox from "./outbox.js";
import { call } from "./session.js";

const SECONDS_TO_ANSWER = 4;

export class Preview {
  /**
   * The answer for what is typed now, if it has come.
   * @type {Api.Preview | null}
   */
  current = null;
  /** @type {Promise<void> | null} */
  #asking = null;
  #edits = 0;

  /**
   * @param {string} id
   * @param {() => object} typing
   * @param {(answer: Api.Preview) => void} onAnswer
   */
  constructor(id, typing, onAnswer) {
    this.id = id;
    this.typing = typing;
    this.onAnswer = onAnswer;
  }

  /** Forgets the answer, and asks anew. A failure shows when the answer is needed. */
  renew() {
    this.#edits += 1;
    this.current = null;
    this.arrived().catch(() => {});
  }

  /** Resolves once `current` is there. Throws Problem. */
  arrived() {
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = null;
    });
    return this.#asking;
  }

  async #ask() {
    if (outbox.unsent().includes(this.id)) await outbox.flushed(); // or the answer would be for an earlier state
    while (!this.current) {
      const edits = this.#edits;
      /** @type {Api.Preview} */
      const answer = await call("POST", `v1/items/${this.id}/preview`, this.typing(), { seconds: SECONDS_TO_ANSWER });
      if (edits !== this.#edits) continue;
      this.current = answer;
      this.onAnswer(answer);
    }
  }
}
