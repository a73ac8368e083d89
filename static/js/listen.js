// The listener's path. The server says which step is due; this shows it and sends the answer.
import { heldVote, persistently } from "./connection.js";
import * as sound from "./sound.js";

const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const page = find("#test").dataset;
const clips = new Map();

let key = page.key;
let volumeIsSet = false;
let batchShown = null;

function say(trouble) {
  find("#trouble").textContent = trouble;
  find("#trouble").hidden = !trouble;
}

const onTrouble = (trouble) => say(trouble ? `${trouble}. Your answer is held, and will be sent when it returns.` : "");

function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return persistently(page.base + path, options, (response) => response.json(), onTrouble);
}

const send = (answer) => post(`${key}/answers`, answer);
const load = async (path) => sound.decode(await persistently(`${page.base}${key}/${path}`, {}, (response) => response.arrayBuffer(), onTrouble));

function clipOf(trial) {
  if (!clips.has(trial)) clips.set(trial, load(`clips/${trial}`));
  return clips.get(trial);
}

function show(id) {
  find("#leaving").hidden = !key || id === "consent" || id === "withdrawn";
  find("#own-link").href = page.base + key;
  if (!find(`#${id}`).hidden) return;
  for (const section of all("section")) section.hidden = section.id !== id;
  find(`#${id} h1`).focus();
}

const lock = (buttons, locked) => buttons.forEach((button) => button.setAttribute("aria-disabled", locked));
const isLocked = (button) => button.getAttribute("aria-disabled") === "true";

// Resolves to the first of `buttons` that is pressed while unlocked. Later presses do nothing.
function pressed(...buttons) {
  return new Promise((resolve) => {
    for (const button of buttons) button.onclick = () => isLocked(button) || resolve(button);
  });
}

async function heardToTheEnd(buffer) {
  const outcome = await sound.play(buffer);
  if (outcome !== "interrupted") say(outcome === "blocked" ? "Your browser did not play the sound. Press Play." : "");
  return outcome === "ended";
}

async function consent() {
  show("consent");
  await pressed(find("#agree"));
  return key ? send({ step: "consent" }) : post(`${page.link}/join${location.search}`);
}

async function about() {
  show("about");
  const form = find("#about form");
  await new Promise((resolve) => {
    form.onsubmit = (event) => resolve(event.preventDefault());
  });
  return send({ step: "about", ...Object.fromEntries(new FormData(form)) });
}

async function setVolume() {
  show("volume");
  const noise = load("volume");
  find("#play-volume").onclick = async () => {
    const buffer = await noise;
    find("#volume-set").disabled = false;
    await heardToTheEnd(buffer);
  };
  await pressed(find("#volume-set"));
  sound.stop();
}

async function headphones({ index, trials }) {
  const options = all("[data-interval]");
  lock(options, true);
  find("#headphone-count").textContent = `${index < trials ? "" : "Second attempt: "}${(index % trials) + 1} of ${trials}`;
  show("headphones");
  const noises = load(`headphones/${index}`);
  let isAnswered = false;
  async function listen() {
    const buffer = await noises;
    // On a slow connection the noises may arrive after the check was skipped.
    if (!isAnswered && (await heardToTheEnd(buffer))) lock(options, false);
  }
  find("#play-noises").onclick = listen;
  if (index % trials) listen();
  const { interval } = (await pressed(...options, find("#skip-headphones"))).dataset;
  isAnswered = true;
  sound.stop();
  lock(options, true);
  return send({ step: "headphones", index, interval: interval ? Number(interval) : null });
}

async function introduce(screen) {
  screen.sounds.forEach(({ ipa, example }, side) => {
    for (const element of all(`[data-ipa="${side}"]`)) element.textContent = `/${ipa}/`;
    for (const element of all(`[data-example="${side}"]`)) element.textContent = example && `as in “${example}”`;
  });
  find("[data-batch]").textContent = `${screen.batch + 1} of ${screen.batches}`;
  const isBreak = batchShown !== null;
  const rest = isBreak ? Number(page.break) : 0;
  find("#rest").hidden = !isBreak;
  find("#rest").textContent = rest ? `Please rest for ${rest} seconds.` : "Take a break if you like.";
  find("#begin").disabled = rest > 0;
  if (rest) setTimeout(() => (find("#begin").disabled = false), rest * 1000);
  show("batch");
  await pressed(find("#begin"));
}

function describe(screen) {
  Object.assign(find("#trial progress"), { max: screen.trials, value: screen.index });
  const kind = screen.practice ? `Practice${screen.synthetic ? ", with a synthetic voice" : ""}` : `Part ${screen.batch + 1} of ${screen.batches}`;
  find("#trial-count").textContent = `${kind} · clip ${screen.index + 1} of ${screen.trials}`;
  find("#target").hidden = !screen.target;
  if (screen.target) {
    const [place, count] = screen.target;
    const dots = Array.from({ length: count }, (_, at) => (at === place ? "●" : "○")).join(" ");
    find("#target").textContent = `${dots}  Listen to sound ${place + 1} of the word's ${count}.`;
  }
}

// Plays the clip, and resolves to the vote. Options unlock once it has been heard to its end.
async function ballot(screen) {
  const options = all("[data-option]");
  const replay = find("#replay");
  lock([...options, replay], true);
  const buffer = await clipOf(screen.trial);
  if (screen.next) clipOf(screen.next).catch(() => clips.delete(screen.next));
  find("#trial").dataset.ready = screen.trial;
  let replays = 0;
  let firstEnded = null;
  async function listen() {
    if (firstEnded !== null) replays += 1;
    lock([replay], true);
    const wasHeard = await heardToTheEnd(buffer);
    if (find("#trial").dataset.ready !== screen.trial) return;
    if (wasHeard) firstEnded ??= performance.now();
    lock(options, firstEnded === null);
    lock([replay], firstEnded !== null && replays >= Number(page.replays));
    replay.lastElementChild.textContent = firstEnded === null ? "Play" : `Play again (${page.replays - replays} left)`;
  }
  replay.onclick = () => isLocked(replay) || listen();
  replay.lastElementChild.textContent = "Playing";
  listen();
  const { option } = (await pressed(...options)).dataset;
  delete find("#trial").dataset.ready;
  sound.stop();
  lock([...options, replay], true);
  return { step: "trial", trial: screen.trial, option, replays, response_ms: Math.round(performance.now() - firstEnded) };
}

async function giveFeedback(screen, chosen, right) {
  const { ipa } = screen.sounds[right === "first" ? 0 : 1];
  const button = find(`[data-option="${right}"]`);
  button.classList.add("right");
  find("#feedback").hidden = false;
  find("#feedback p").textContent = chosen === right ? `Yes, that was /${ipa}/.` : `That one was /${ipa}/.`;
  find("#feedback button").focus();
  await pressed(find("#feedback button"));
  button.classList.remove("right");
  find("#feedback").hidden = true;
  find("#trial h1").focus();
}

async function trial(screen) {
  clipOf(screen.trial);
  const batch = JSON.stringify([screen.batch, screen.sounds]);
  if (batch !== batchShown) await introduce(screen);
  batchShown = batch;
  describe(screen);
  show("trial");
  const vote = await ballot(screen);
  heldVote.hold(key, vote);
  const following = await send(vote);
  heldVote.release(key);
  clips.delete(screen.trial);
  if (following.feedback) await giveFeedback(screen, vote.option, following.feedback);
  return following;
}

function finish({ step, completion_code: code, prolific }) {
  if (code) {
    find("#completion").hidden = false;
    find("#completion code").textContent = code;
    find("#completion a").hidden = !prolific;
    find("#completion a").href = `https://app.prolific.com/submissions/complete?cc=${encodeURIComponent(code)}`;
  }
  show(step);
}

async function run() {
  const steps = { consent, about, headphones, trial };
  let screen = key ? await send(heldVote.read(key) ?? { step: "resume" }) : { step: page.open ? "consent" : "closed" };
  heldVote.release(key);
  while (screen.step in steps) {
    const needsSound = screen.step === "headphones" || screen.step === "trial";
    // Someone who resumes in the middle keeps the volume that their earlier answers had.
    if (needsSound && !volumeIsSet && !screen.index && !screen.batch) await setVolume();
    volumeIsSet ||= needsSound;
    screen = await steps[screen.step](screen);
    key = screen.key;
  }
  finish(screen);
}

const refused = (error) => say(`The test cannot go on: ${error.message}. Reload the page to see where it stands.`);

find("#withdraw").onclick = async () => {
  if (!confirm("Erase all your answers? This cannot be undone.")) return;
  sound.stop();
  await post(`${key}/withdraw`).catch(refused).then((screen) => screen && show("withdrawn"));
  heldVote.release(key);
};

addEventListener("click", sound.unlock, { capture: true });
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  // By place as well as by letter: on a French keyboard the digits need Shift.
  const names = [event.key.toUpperCase(), event.code.replace(/^(Digit|Numpad)/, "")];
  all("section:not([hidden]) [aria-keyshortcuts]").find((button) => names.includes(button.getAttribute("aria-keyshortcuts")))?.click();
});
// The back button may bring back a page whose trial has since been answered elsewhere.
addEventListener("pageshow", (event) => event.persisted && location.reload());

run().catch(refused);
