// Forms that show their refusal in place. XMLHttpRequest sends them, since fetch reports no upload progress.
const IN_PLACE = "form[data-in-place]";

function showProblem(form, message) {
  const problem = form.querySelector(":scope > .problem[role=alert]");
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

function setBusy(form, busy, pressed) {
  form.toggleAttribute("data-busy", busy);
  for (const button of form.querySelectorAll("button")) {
    button.disabled = busy;
    button.ariaBusy = button === pressed;
  }
  const bar = form.querySelector("progress");
  if (bar) Object.assign(bar, { hidden: !busy, value: 0 });
}

function bodyOf(form, pressed) {
  const body = form.enctype === "multipart/form-data" ? new FormData() : new URLSearchParams();
  // An empty file input would count towards the server's limit on files.
  for (const [name, value] of new FormData(form, pressed)) if (value.name !== "") body.append(name, value);
  return body;
}

function follow(form, answer) {
  const destination = answer.getResponseHeader("HX-Redirect");
  if (destination) return location.assign(destination);
  // A form that only saves answers with nothing. The page is then loaded again, or the next one.
  if (answer.status === 204) return form.dataset.then ? location.assign(form.dataset.then) : location.reload();
  setBusy(form, false);
  const cause = answer.response?.detail;
  showProblem(form, cause ? `Not done: ${cause}.` : "The server failed, or could not be reached.");
}

function send(form, pressed) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json", onloadend: () => follow(form, request) });
  const bar = form.querySelector("progress");
  if (bar) request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.open("POST", pressed?.getAttribute("formaction") ?? form.getAttribute("action"));
  // The server then answers as it does htmx: with a cause in JSON, or a header that says where to go.
  request.setRequestHeader("HX-Request", "true");
  request.send(bodyOf(form, pressed));
  setBusy(form, true, pressed);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(IN_PLACE) || event.defaultPrevented) return;
  event.preventDefault();
  // Enter still sends a form that has no button to disable.
  if ("busy" in form.dataset) return;
  const refusal = overLimit(form);
  showProblem(form, refusal);
  if (!refusal) send(form, event.submitter);
});

// A box that is not ticked sends nothing, which would mean "the default".
document.addEventListener("formdata", ({ target: form, formData }) => {
  for (const box of form.querySelectorAll("[data-unticked]:not(:checked)")) formData.set(box.name, box.dataset.unticked);
});

// A form that redraws part of its page keeps the address true, so that the view can be shared.
document.addEventListener("input", ({ target: { form } }) => {
  if (form && "inAddress" in form.dataset) history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
});

document.addEventListener("click", ({ target }) => target.matches("[data-copyable]") && target.select());

// The back button may bring a form back as it was left: busy.
addEventListener("pageshow", () => document.querySelectorAll(IN_PLACE).forEach((form) => setBusy(form, false)));
