// The map of a run's tokens: click to hear, draw to list, wheel or buttons to zoom.
import { playSound } from "./player.js";

const canvas = document.querySelector("#map");
const form = document.querySelector("#map-controls");
const pointed = document.querySelector("#pointed");
const pen = canvas.getContext("2d");
const colours = JSON.parse(canvas.dataset.colours);
const map = await (await fetch(canvas.dataset.points)).json();

const REACH_PIXELS = 14;
const DRAG_PIXELS = 5;
const MOST_CORNERS = 200;
const view = { x: 0, y: 0, span: map.size };
let lasso = form.area.value.split(" ").filter(Boolean).map((corner) => corner.split(",").map(Number));
let layers = [];
let isDrawDue = false;
let drag = null;

function colourOf(at) {
  if (form.colour.value !== "group") return colours.series[map[form.colour.value][at] % colours.series.length];
  const cluster = map.clusters[map.cluster[at]];
  return cluster.candidate ? colours.candidate : colours.groups[cluster.group];
}

function recolour() {
  const byColour = {};
  for (const at of map.id.keys()) (byColour[colourOf(at)] ??= []).push(at);
  // The rarest colour goes on top.
  layers = Object.entries(byColour).sort((a, b) => b[1].length - a[1].length);
  document.querySelector("#map-legend").hidden = form.colour.value !== "group";
  document.querySelector("#map-hint").hidden = form.colour.value === "group";
  const settings = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `?${settings}`);
  settings.delete("area");
  document.querySelector("#map-svg").search = settings;
  redraw();
}

function draw() {
  isDrawDue = false;
  const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
  const scale = pixels / view.span;
  const across = (x) => Math.round((x - view.x) * scale);
  const down = (y) => Math.round((y - view.y) * scale);
  const dot = Math.round(Math.max(2, (map.size / view.span) ** 0.5 * 2.6) * devicePixelRatio);
  pen.clearRect(0, 0, pixels, pixels);
  for (const [colour, members] of layers) {
    pen.fillStyle = colour;
    for (const at of members) pen.fillRect(across(map.x[at]) - (dot >> 1), down(map.y[at]) - (dot >> 1), dot, dot);
  }
  pen.fillStyle = "#000";
  if (form.natives.checked) for (const [x, y] of map.natives) pen.fillRect(across(x), down(y), dot >> 1, dot >> 1);

  Object.assign(pen, { font: `600 ${14 * devicePixelRatio}px "Noto Sans"`, textAlign: "center", strokeStyle: "#fff", lineWidth: 3 * devicePixelRatio });
  map.phone_points.forEach(([x, y], column) => {
    for (const paint of ["strokeText", "fillText"]) pen[paint](map.phones[column], across(x), down(y - 26));
  });
  pen.beginPath();
  for (const [x, y] of lasso) pen.lineTo(across(x), down(y));
  pen.closePath();
  Object.assign(pen, { strokeStyle: "#1f2630", lineWidth: devicePixelRatio }).stroke();
  canvas.dataset.drawn = map.id.length;
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

const unitsAPixel = () => view.span / canvas.clientWidth;
const placeOf = (event) => [view.x + event.offsetX * unitsAPixel(), view.y + event.offsetY * unitsAPixel()];
const within = (value, highest) => Math.min(Math.max(value, 0), highest);

function moveTo(x, y) {
  Object.assign(view, { x: within(x, map.size - view.span), y: within(y, map.size - view.span) });
  redraw();
}

function zoom(factor, [x, y] = [view.x + view.span / 2, view.y + view.span / 2]) {
  const ratio = Math.min(Math.max(view.span / factor, map.size / 12), map.size) / view.span;
  view.span *= ratio;
  moveTo(x - (x - view.x) * ratio, y - (y - view.y) * ratio);
}

function nearest([x, y]) {
  let [best, least] = [null, (REACH_PIXELS * unitsAPixel()) ** 2];
  for (let at = 0; at < map.id.length; at += 1) {
    const distance = (map.x[at] - x) ** 2 + (map.y[at] - y) ** 2;
    if (distance < least) [best, least] = [at, distance];
  }
  return best;
}

const about = (at) => `/${map.phones[map.phone[at]]}/ by ${map.speakers[map.speaker[at]]}, in cluster ${map.clusters[map.cluster[at]].name}`;

function hear(at) {
  playSound(canvas.dataset.word.replace("TOKEN", map.id[at]));
  const link = Object.assign(document.createElement("a"), { href: canvas.dataset.token.replace("TOKEN", map.id[at]), textContent: "Open this token" });
  pointed.replaceChildren(`${about(at)}. `, link);
}

function list() {
  const every = Math.ceil(lasso.length / MOST_CORNERS);
  const corners = lasso.filter((_, at) => at % every === 0);
  form.area.value = corners.map((corner) => corner.map((value) => Math.round(within(value, map.size)))).join(" ");
  recolour();
  form.dispatchEvent(new Event("lasso"));
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { from: placeOf(event), moved: false, pans: event.shiftKey || document.querySelector("#panning").checked };
});

canvas.addEventListener("pointermove", (event) => {
  const [x, y] = placeOf(event);
  if (!drag) {
    const at = nearest([x, y]);
    canvas.title = at === null ? "" : about(at);
    return;
  }
  if (!drag.moved && Math.hypot(x - drag.from[0], y - drag.from[1]) < DRAG_PIXELS * unitsAPixel()) return;
  if (drag.pans) moveTo(view.x + drag.from[0] - x, view.y + drag.from[1] - y);
  else lasso = [...(drag.moved ? lasso : [drag.from]), [x, y]];
  drag.moved = true;
  redraw();
});

canvas.addEventListener("pointerup", () => {
  const at = drag && !drag.moved ? nearest(drag.from) : null;
  if (at !== null) hear(at);
  if (drag?.moved && !drag.pans && lasso.length > 2) list();
  drag = null;
});

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), placeOf(event));
}, { passive: false });

for (const button of form.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
form.addEventListener("change", recolour);
addEventListener("resize", redraw);
document.fonts.ready.then(redraw);
if (map.id.length < map.total) {
  const [drawn, total] = [map.id.length, map.total].map((count) => count.toLocaleString("en"));
  document.querySelector("#map-count").textContent = `${drawn} of ${total} are drawn, with some of every cluster; a lasso lists them all.`;
}
recolour();
