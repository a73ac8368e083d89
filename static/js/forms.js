// Forms sent by htmx: upload progress, and refusals shown in place.
const isForm = (event) => event.detail.elt.matches("form[hx-post]");

function showProblem(form, message) {
  const problem = form.querySelector(".problem");
  problem.textContent = message;
  problem.hidden = !message;
  if (message) problem.scrollIntoView({ block: "nearest" });
}

function overLimit(form) {
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const { maxFiles, maxMb } = form.dataset;
  if (files.length > Number(maxFiles)) return `That is ${files.length} files, and the limit is ${maxFiles}. Upload them as one zip.`;
  const megabytes = Math.ceil(files.reduce((sum, file) => sum + file.size, 0) / 2 ** 20);
  return megabytes > Number(maxMb) ? `That is ${megabytes} MB, and the limit is ${maxMb} MB.` : "";
}

function setBusy(form, busy) {
  for (const button of form.querySelectorAll("button")) {
    button.disabled = busy;
    button.setAttribute("aria-busy", busy);
  }
  form.querySelector("progress")?.toggleAttribute("hidden", !busy);
}

// A box that is not ticked sends nothing, which would mean "the default".
document.addEventListener("htmx:configRequest", ({ detail }) => {
  for (const box of detail.elt.closest("form")?.querySelectorAll("[data-unticked]:not(:checked)") ?? []) {
    detail.parameters[box.name] = box.dataset.unticked;
  }
});

document.addEventListener("htmx:beforeRequest", (event) => {
  if (!isForm(event)) return;
  const refusal = overLimit(event.detail.elt);
  showProblem(event.detail.elt, refusal);
  if (refusal) event.preventDefault();
  else setBusy(event.detail.elt, true);
});

document.addEventListener("htmx:xhr:progress", ({ detail }) => {
  const bar = detail.elt.querySelector("progress[aria-label=Upload]");
  if (bar && detail.total) bar.value = detail.loaded / detail.total;
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (!isForm(event)) return;
  const { elt: form, xhr } = event.detail;
  if (xhr.getResponseHeader("HX-Redirect")) return;
  // A form that only saves answers with nothing. The page is then loaded again, or the next one.
  if (xhr.status === 204) return form.dataset.then ? location.assign(form.dataset.then) : location.reload();
  setBusy(form, false);
  const hasCause = xhr.getResponseHeader("Content-Type") === "application/json";
  showProblem(form, hasCause ? `Not done: ${JSON.parse(xhr.responseText).detail}.` : "The server failed, or could not be reached.");
});

// A form that redraws part of its page keeps the address true, so that the view can be shared.
document.addEventListener("input", ({ target: { form } }) => {
  if (form && "inAddress" in form.dataset) history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
});

// The back button may bring a form back as it was left: busy.
addEventListener("pageshow", () => document.querySelectorAll("form[hx-post]").forEach((form) => setBusy(form, false)));
