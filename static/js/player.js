// Plays the sound of any button with data-audio. A second press stops it.
const audio = new Audio();
let current = null;

function stop() {
  audio.pause();
  current?.classList.remove("playing");
  current = null;
}

audio.addEventListener("ended", stop);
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
  button.classList.replace("failed", "playing") || button.classList.add("playing");
  playSound(button.dataset.audio);
});
