// One token: playing stretches of it, moving its edges, and the keys for everything on the page.
const find = (selector) => document.querySelector(selector);
const viewer = find("#viewer");
const [first, last] = JSON.parse(viewer.dataset.window);
const spans = JSON.parse(viewer.dataset.spans);
const [lead, offset] = [viewer.dataset.lead, viewer.dataset.offset].map(Number);
const edges = { start: find("[name=start]"), end: find("[name=end]") };
const audio = viewer.appendChild(Object.assign(new Audio(), { preservesPitch: true }));

const WIDTH = 900;
const NUDGE_SECONDS = 0.005;
const across = (time) => ((time - first) / (last - first)) * WIDTH;
let playing = null;

function follow() {
  const [start, end] = spans[playing];
  const place = across(start + audio.currentTime - lead);
  const isShown = !audio.paused && place >= Math.max(across(start), 0) && place <= Math.min(across(end), WIDTH);
  find("#cursor").setAttribute("visibility", isShown ? "visible" : "hidden");
  if (isShown) find("#cursor").setAttribute("transform", `translate(${place} 0)`);
  if (!audio.paused) requestAnimationFrame(follow);
}

function play(name) {
  const [start, end] = spans[name];
  // A loop ends by the key that started it.
  if (audio.loop && !audio.paused && playing === name) return audio.pause();
  playing = name;
  audio.src = `${viewer.dataset.audioOf}?start=${Math.max(start, 0)}&end=${Math.max(end, 0)}`;
  audio.play().then(follow, () => {}); // A browser may want a key press first.
}

function applySettings() {
  audio.loop = find("#loop").checked;
  audio.playbackRate = audio.defaultPlaybackRate = find("#slow").checked ? 0.5 : 1;
  for (const name of ["loop", "slow"]) sessionStorage.setItem(name, find(`#${name}`).checked);
}

function showEdges() {
  spans.phone = Object.values(edges).map((input) => input.value - offset);
  Object.keys(edges).forEach((name, at) => find(`[data-edge=${name}]`).setAttribute("transform", `translate(${across(spans.phone[at])} 0)`));
}

function moveEdge(input, time) {
  input.value = time.toFixed(3);
  showEdges();
}

for (const [name, input] of Object.entries(edges)) {
  const handle = find(`[data-edge=${name}]`);
  input.addEventListener("input", showEdges);
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(find("#plot").getScreenCTM().inverse());
    moveEdge(input, offset + first + (x / WIDTH) * (last - first));
  };
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return event.target.blur?.(), audio.pause();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox])")) return;
  const names = [event.key.toUpperCase(), event.code.replace(/^(Digit|Numpad)/, "")];
  for (const input of Object.values(edges)) {
    const direction = [...input.dataset.nudge].indexOf(names[0]);
    if (direction >= 0) return moveEdge(input, Number(input.value) + (direction ? NUDGE_SECONDS : -NUDGE_SECONDS));
  }
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find((each) => names.includes(each.getAttribute("aria-keyshortcuts")));
  // A key held down must not label token after token.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input:not([type=checkbox])")) control.focus();
  else control.click();
});

// Each form loads the page anew, which would lose what is typed or moved in the others.
document.addEventListener("submit", (event) => {
  const inputs = [...document.querySelectorAll("input[name=text], [data-nudge]")];
  const isUnsaved = (input) => input.form !== event.target && input.value !== input.defaultValue;
  if (inputs.some(isUnsaved) && !confirm("A comment or a moved boundary is not saved. Go on without it?")) event.preventDefault();
}, { capture: true });

for (const button of document.querySelectorAll("[data-span]")) button.onclick = () => play(button.dataset.span);
for (const name of ["loop", "slow"]) {
  Object.assign(find(`#${name}`), { checked: sessionStorage.getItem(name) === "true", onchange: applySettings });
}
if (viewer.dataset.tokens) {
  for (const phone of viewer.querySelectorAll("[data-token]")) {
    phone.onclick = () => location.assign(viewer.dataset.tokens.replace("TOKEN", phone.dataset.token));
  }
}
// On a phone the picture is wider than the screen.
const strip = viewer.querySelector(".scrolling");
strip.scrollLeft = find("[data-edge=start]").getBoundingClientRect().x - strip.clientWidth / 2;
applySettings();
if ("autoplay" in viewer.dataset) play("word");
viewer.dataset.ready = "";
