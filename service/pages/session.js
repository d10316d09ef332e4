// The sign-in, which all tabs share, and calls that ask for it when it has ended.

import { find, instead } from "./dom.js";
import { Problem, send } from "./http.js";

const SECONDS_BETWEEN_CHECKS = 60;
const dialog = find("#sign-in", HTMLDialogElement);
const form = find("#sign-in form", HTMLFormElement);
const alert = find("#sign-in .error", HTMLElement);
const otherTabs = new BroadcastChannel("checkreader sign-in");
/** @type {((value?: undefined) => void)[]} */
const waiters = [];
let name = "";
let timer = 0;

/**
 * If the sign-in has ended, it waits for a new one and goes on, so that nothing typed is lost.
 * @template Answer
 * @param {Parameters<typeof send>} request
 * @returns {Promise<Answer>}
 */
export async function call(...request) {
  try {
    return await send(...request);
  } catch (problem) {
    if (Problem.from(problem).status !== 401) throw problem;
    await signedIn();
    return send(...request);
  }
}

/** @type {(id: string) => Promise<Api.Item>} */
export const fetchItem = (id) => call("GET", `v1/items/${id}`);

/** Resolves to the person's name. */
export async function signedIn() {
  /** @type {Session} */
  const session = await send("GET", "session");
  await new Promise((resolve) => {
    waiters.push(resolve);
    follow(session);
  });
  return name;
}

export async function signOut() {
  await send("DELETE", "session");
  otherTabs.postMessage("changed");
  location.reload();
}

/** @param {Session} session */
function follow(session) {
  clearTimeout(timer);
  timer = setTimeout(check, 1000 * Math.min(session.seconds_left ?? Infinity, SECONDS_BETWEEN_CHECKS));
  // What one person left on the screen is not for the next to see, or to sign.
  if (session.name && name && session.name !== name) return location.reload();
  document.body.classList.toggle("signed-out", !session.name);
  if (!session.name) {
    find("#password", HTMLElement).hidden = !session.needs_password;
    return dialog.open || dialog.showModal();
  }
  name = session.name;
  find("#who", HTMLElement).textContent = name;
  find("#sign-out", HTMLElement).hidden = false;
  form.reset();
  alert.textContent = "";
  dialog.close();
  for (const resolve of waiters.splice(0)) resolve();
}

async function check() {
  try {
    follow(await send("GET", "session"));
  } catch {
    timer = setTimeout(check, 1000 * SECONDS_BETWEEN_CHECKS);
  }
}

async function signIn() {
  try {
    /** @type {Session} */
    const session = await send("POST", "session", Object.fromEntries(new FormData(form)));
    otherTabs.postMessage("changed");
    follow(session);
  } catch (problem) {
    alert.textContent = Problem.from(problem).message;
  }
}

form.addEventListener("submit", instead(signIn));
dialog.addEventListener("close", () => document.body.matches(".signed-out") && dialog.showModal());
otherTabs.addEventListener("message", check);
document.addEventListener("visibilitychange", () => document.hidden || check());
