// Comforts only: every page works without this script.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of all("time")) time.textContent = localTime.format(new Date(time.dateTime));

// Reloading the page that shows a new token must not make another.
for (const notice of all("[data-address]")) history.replaceState(null, "", notice.dataset.address);

// The browser's own way back keeps what was typed.
for (const link of all("[data-back]")) {
  link.addEventListener("click", (event) => {
    if (history.length === 1) return;
    event.preventDefault();
    history.back();
  });
}

// Live progress
let isEdited = false;
addEventListener("input", () => (isEdited = true));

async function follow(shown) {
  while (shown) {
    await pause(1000);
    if (document.hidden) continue;
    // While the service restarts, keep what is shown and ask again.
    const html = await fetch(location.href).then((reply) => (reply.status < 500 ? reply.text() : null)).catch(() => null);
    if (html === null) continue;
    const fresh = parse(html).querySelector("[data-live]");
    if (fresh?.dataset.live !== shown.dataset.live && !isEdited) return location.reload();
    if (fresh && (shown.isEqualNode(fresh) || shown.contains(document.activeElement))) continue;
    shown.replaceWith(fresh ?? "");
    shown = fresh;
  }
}
follow(document.querySelector("[data-live]"));

// After Back, the filters must be those of the table, and not what was typed before leaving.
addEventListener("pageshow", () => document.querySelector("form.filters")?.reset());

// Picking two runs
const compare = document.querySelector("#compare button");
function countTicks() {
  compare.disabled = all("[form=compare]:checked").length !== 2;
}
if (compare) for (const event of ["change", "pageshow"]) addEventListener(event, countTicks);

// The submit form. Its model is on the server: each edit is sent there, and the answer renews the page's fresh parts.
function keepInStep(form) {
  const parts = all("[data-fresh]", form);
  const shown = new Map(parts.map((part) => [part, part.innerHTML]));
  const status = document.getElementById("progress");
  const values = () => JSON.stringify([...new FormData(form)].map(([name, value]) => (name === "draft" ? "" : value.name ?? value)));
  let queue = Promise.resolve();
  let waiting = 0;
  let press, typing;

  function show(page) {
    const focused = document.activeElement;
    for (const part of parts) {
      const { innerHTML, childNodes } = page.getElementById(part.id);
      if (innerHTML === shown.get(part)) continue;
      shown.set(part, innerHTML);
      part.replaceChildren(...childNodes);
    }
    if (!focused.isConnected) document.getElementById(focused.id)?.focus();
    if (form.querySelector("details .mistake:not(:empty)")) form.querySelector("details").open = true;
  }

  async function send(step) {
    const body = new FormData(form);
    body.set("step", step);
    const uploads = all("[type=file]", form).flatMap((input) => [...input.files].map((file) => ({ input, file })));
    for (const { input, file } of uploads) if (file.size > input.dataset.limit) body.set(input.name, file.name);
    // Any other edit is still in the fields, and goes again with the next one.
    const happensOnce = uploads.length > 0 || step !== "show";
    const focused = document.activeElement;
    for (const part of parts) part.inert = happensOnce;
    const reply = await post(form.action, body, (share) => {
      for (const { input } of uploads) hintOf(input).textContent = share < 1 ? `Uploading, ${Math.floor(100 * share)}%` : "Reading…";
    });
    for (const part of parts) part.inert = false;
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
    await press;
    const page = parse(reply.responseText);
    const isForm = page.querySelector("form.submit") !== null;
    status.textContent = isForm ? "" : "The last change did not reach the service. It is sent again with the next.";
    for (const { input, file } of uploads) {
      shown.delete(hintOf(input).parentElement);
      if (!isForm) hintOf(input).textContent = "The upload did not go through. It is tried again with the next change.";
      else if (input.files[0] === file) input.value = "";
    }
    if (isForm && (happensOnce || waiting === 1)) {
      show(page);
      if (reply.responseURL.includes("?draft=")) history.replaceState(null, "", reply.responseURL.split("#")[0]);
    }
    return isForm;
  }

  function refresh(step = "show") {
    clearTimeout(typing);
    waiting += 1;
    form.dataset.waiting = "";
    queue = queue.then(() => send(step)).finally(() => (waiting -= 1) || delete form.dataset.waiting);
    return queue;
  }

  form.addEventListener("change", () => refresh());
  // The last field may never be left, and the plan should show it before Score is pressed.
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, 500);
  });
  // Pressing a button ends an edit, whose answer must not move the button from under the pointer.
  form.addEventListener("pointerdown", ({ target }) => {
    if (target.closest("button")) press = Promise.race([pause(1000), new Promise((done) => (form.onclick = done))]);
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (event.submitter?.name) return refresh(event.submitter.value);
    const seen = values();
    // This also puts the last edit in the address, for Back.
    let reached = await refresh();
    while (waiting) reached = await queue;
    if (!reached || values() === seen) return sendOnce(form);
    status.textContent = "The files or columns have just changed. Check what will be scored, then score it.";
  });

  // A file that misses its box must not take the place of the half-filled form.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      const side = event.target.closest?.(".side");
      side?.classList.toggle("under-drag", type === "dragover");
      if (type !== "drop" || !side) return;
      const [input, dropped] = [side.querySelector("[type=file]"), new DataTransfer()];
      dropped.items.add(event.dataTransfer.files[0]);
      input.files = dropped.files;
      refresh();
    });
  }
}

const hintOf = (input) => input.parentElement.querySelector("[data-hint]");

function post(url, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => resolve(request);
    request.open("POST", url);
    request.send(body);
  });
}

all("form.submit").forEach(keepInStep);

// Sending a form once
function sendOnce(form) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.submit();
  setTimeout(() => (form.ariaBusy = null), 5000);
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  sendOnce(event.target);
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));
