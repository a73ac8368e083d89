// Plays the sound of any button with data-audio, and then its data-audio-then. A second press stops it.
const audio = new Audio();
let current = null;
let next = null;

function stop() {
  audio.pause();
  current?.classList.remove("playing");
  current = next = null;
}

audio.addEventListener("ended", () => {
  if (!next) return stop();
  playSound(next);
  next = null;
});
audio.addEventListener("error", () => {
  current?.classList.add("failed");
  current?.setAttribute("title", "This sound could not be loaded");
  stop();
});

export function playSound(address) {
  audio.src = address;
  // Rejected when another sound interrupts it; a real failure also fires "error".
  audio.play().catch(() => {});
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-audio]");
  if (!button) return;
  const wasPlaying = button === current;
  stop();
  if (wasPlaying) return;
  current = button;
  next = button.dataset.audioThen;
  button.classList.replace("failed", "playing") || button.classList.add("playing");
  playSound(button.dataset.audio);
});
