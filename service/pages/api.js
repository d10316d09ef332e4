// Calls to the server, and the sign-in that they may need.

const dialog = document.querySelector("#sign-in");

class Problem extends Error {
  constructor({ code, detail, status }, retryAfter) {
    super(detail);
    Object.assign(this, { code, status, retryAfter });
  }
}

async function send(method, path, body, headers) {
  const isJson = body && !(body instanceof FormData);
  const request = {
    method,
    headers: { "X-Requested-With": "pages", ...(isJson && { "Content-Type": "application/json" }), ...headers },
    body: isJson ? JSON.stringify(body) : body,
  };
  const response = await fetch(path, request).catch(() => {
    throw new Problem({ code: "offline", detail: "The server cannot be reached." });
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const fromProxy = { status: response.status, detail: `The server answered with status ${response.status}.` };
  throw new Problem(await response.json().catch(() => fromProxy), Number(response.headers.get("Retry-After")));
}

/** If the sign-in has ended, it asks for a new one and goes on, so that nothing typed is lost. */
export async function call(method, path, body, headers) {
  try {
    return await send(method, path, body, headers);
  } catch (problem) {
    if (problem.status !== 401) throw problem;
    await signedIn();
    return send(method, path, body, headers);
  }
}

export async function signedIn() {
  let session = await send("GET", "session");
  if (!session.name) session = await askWho(session.needs_password);
  document.querySelector("#who").textContent = session.name;
  document.querySelector("#sign-out").hidden = false;
}

export async function signOut() {
  await send("DELETE", "session");
  location.reload();
}

let asking = null;

function askWho(needsPassword) {
  const form = dialog.querySelector("form");
  dialog.querySelector("#password").hidden = !needsPassword;
  dialog.showModal();
  asking ??= new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        resolve(await send("POST", "session", Object.fromEntries(new FormData(form))));
        asking = null;
        form.reset();
        dialog.close();
      } catch (problem) {
        form.querySelector(".error").textContent = problem.message;
      }
    };
  });
  return asking;
}

/** crypto.randomUUID needs HTTPS, which a server on an office network may lack. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
