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

// Picking two runs
const compare = document.querySelector("#compare button");
function countTicks() {
  compare.disabled = all("[form=compare]:checked").length !== 2;
}
if (compare) for (const event of ["change", "pageshow"]) addEventListener(event, countTicks);

// Uploading each file as it arrives, and showing its columns
const uploads = new Set();

function post(url, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => resolve(request.responseText);
    request.open("POST", url);
    request.send(body);
  });
}

async function showColumns(side) {
  const { form } = side;
  const [input, hint] = [side.querySelector("[type=file]"), side.querySelector("[data-hint]")];
  const [file] = input.files;
  if (file?.size > input.dataset.limit) {
    input.value = "";
    return fail(hint, `${file.name} is over the limit of ${Number(input.dataset.limit).toLocaleString()} bytes; send part of it.`);
  }
  const body = new FormData(form);
  const own = all("[name]", side).map((field) => field.name);
  for (const name of [...body.keys()]) if (name !== "csrf" && !own.includes(name)) body.delete(name);
  body.set("show_columns", "");
  const hadFocus = side.contains(document.activeElement) && document.activeElement.name;
  side.disabled = true;
  const html = await post(form.action, body, (share) => {
    hint.textContent = share < 1 ? `Uploading, ${Math.floor(100 * share)}%` : "Reading the columns…";
  });
  const fresh = parse(html).getElementById(side.id);
  side.disabled = false;
  if (!fresh) return fail(hint, "The upload did not go through. It is tried again when you score the run.");
  side.replaceWith(fresh);
  if (hadFocus) form.querySelector(`[name=${hadFocus}]`)?.focus();
}

function fail(hint, message) {
  Object.assign(hint, { className: "status fail small", role: "alert", textContent: message });
}

function upload(side) {
  const task = showColumns(side).finally(() => uploads.delete(task));
  uploads.add(task);
}

const submitForm = document.querySelector("form.submit");
submitForm?.addEventListener("change", ({ target }) => {
  if (target.matches("[type=file], [data-stored]")) upload(target.closest(".side"));
});
// A file that misses its box must not take the place of the half-filled form.
for (const type of submitForm ? ["dragover", "dragleave", "drop"] : []) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const side = event.target.closest?.(".side:enabled");
    side?.classList.toggle("under-drag", type === "dragover");
    if (type !== "drop" || !side) return;
    const dropped = new DataTransfer();
    dropped.items.add(event.dataTransfer.files[0]);
    side.querySelector("[type=file]").files = dropped.files;
    upload(side);
  });
}

// Sending a form once, and only after its uploads
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  while (uploads.size) await Promise.all(uploads);
  form.submit();
  setTimeout(() => (form.ariaBusy = null), 5000);
});
