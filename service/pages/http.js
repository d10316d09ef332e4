// One request to the server, with its failures in plain words.

/** @type {Record<number, string>} */
const FROM_A_PROXY = { 413: "It is larger than the server takes." };

export class Problem extends Error {
  /** @param {{detail: string, code?: string, status?: number, retryAfter?: number, place?: string}} facts */
  constructor({ detail, code, status = 0, retryAfter = 0, place }) {
    super(detail);
    /** The key of the request's body that is wrong. */
    this.place = place;
    this.code = code;
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /**
   * Returns what was caught as a Problem.
   * @param {unknown} error
   */
  static from(error) {
    return error instanceof Problem
      ? error
      : new Problem({ detail: error instanceof Error ? error.message : String(error) });
  }

  /** Whether the same request may go through later. It may even have gone through. */
  get mayPass() {
    return this.code === "offline" || [408, 503].includes(this.status) || (!this.code && this.status >= 500);
  }
}

/**
 * @typedef {object} RequestOptions
 * @property {string} [key] An idempotency key
 * @property {number} [seconds] How long the answer may take
 * @property {"json" | "blob"} [as] The method of the response that gives the result
 * @property {boolean} [keepalive]
 */

/**
 * Resolves to the answer, whose type the caller states. Throws Problem.
 * @template Answer
 * @param {string} method
 * @param {string} path
 * @param {object | null} [body]
 * @param {RequestOptions} [options]
 * @returns {Promise<Answer>}
 */
export async function send(method, path, body, { key, seconds = 30, as = "json", keepalive } = {}) {
  const content = body instanceof FormData ? body : body && JSON.stringify(body);
  const headers = {
    "X-Requested-With": "pages",
    ...(typeof content === "string" && { "Content-Type": "application/json" }),
    ...(key && { "Idempotency-Key": key }),
  };
  let response;
  try {
    response = await fetch(path, {
      method,
      headers,
      keepalive,
      body: content,
      signal: AbortSignal.timeout(1000 * seconds),
    });
    if (response.ok) return /** @type {Answer} */ (response.status === 204 ? null : await response[as]());
  } catch {
    throw new Problem({ code: "offline", detail: "The server does not answer." });
  }
  const { status } = response;
  /** @type {{code?: string, detail?: string}} */
  const told = await response.json().catch(() => ({}));
  const detail =
    told.detail?.replace(/^(body|query)\S*: /, "") ??
    FROM_A_PROXY[status] ??
    `The server is not working just now (status ${status}).`;
  const [retryAfter, place] = [Number(response.headers.get("Retry-After")), told.detail?.match(/^body\.(\w+): /)?.[1]];
  throw new Problem({ code: told.code, status, detail, retryAfter, place });
}

/** crypto.randomUUID needs HTTPS, which a server on an office network may lack. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {number} seconds */
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
