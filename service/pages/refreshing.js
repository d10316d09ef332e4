// Keeps a view up to date while files are read and others work.

import { uploads } from "./upload.js";

const SECONDS_BETWEEN_REFRESHES = 5;

/**
 * @param {() => Promise<unknown>} draw
 * @param {AbortSignal} signal Ends it
 */
export function keepFresh(draw, signal) {
  // A failure shows on the page's next action. One in the background would only be noise.
  const refresh = () => document.hidden || draw().catch(() => {});
  const timer = setInterval(refresh, 1000 * SECONDS_BETWEEN_REFRESHES);
  signal.addEventListener("abort", () => clearInterval(timer));
  uploads.addEventListener("change", refresh, { signal });
  document.addEventListener("visibilitychange", refresh, { signal });
}
