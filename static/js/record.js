// Records from the microphone into the form's file input, so that both are sent the same way.
const TYPES = { "audio/webm": "webm", "audio/mp4": "m4a" };
// These are made for calls, and take away the hiss of /s/ and /f/ with the noise.
const UNTOUCHED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

function setUp(panel) {
  const [button, input, player] = ["#record", "input", "audio"].map((name) => panel.querySelector(name));
  const says = document.querySelector("#recorder-says");
  let recorder = null;

  function preview() {
    URL.revokeObjectURL(player.src);
    player.hidden = !input.files.length;
    if (input.files.length) player.src = URL.createObjectURL(input.files[0]);
  }

  function show(isRecording, message) {
    button.textContent = isRecording ? "Stop" : "Record";
    button.classList.toggle("recording", isRecording);
    input.setCustomValidity(isRecording ? "Stop the recording first." : "");
    says.textContent = message;
  }

  function record(stream) {
    const mimeType = Object.keys(TYPES).find((type) => MediaRecorder.isTypeSupported(type));
    const parts = [];
    recorder = new MediaRecorder(stream, { mimeType, audioBitsPerSecond: 128_000 });
    const limit = setTimeout(() => recorder.stop(), panel.dataset.maxSeconds * 1000);
    recorder.ondataavailable = ({ data }) => parts.push(data);
    recorder.onstart = () => show(true, "Recording: read the text, then press Stop.");
    recorder.onstop = () => {
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
      const chosen = new DataTransfer();
      chosen.items.add(new File(parts, `recording.${TYPES[mimeType] ?? "ogg"}`, { type: mimeType }));
      input.files = chosen.files;
      recorder = null;
      preview();
      show(false, "Recorded. Press Assess, or record again.");
    };
    recorder.start();
  }

  button.addEventListener("click", async () => {
    if (recorder) return recorder.stop();
    if (!navigator.mediaDevices) return show(false, "A browser records only over HTTPS or on localhost. Choose a file instead.");
    player.pause();
    button.ariaBusy = "true"; // Pico then ignores clicks, while the browser asks its user.
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ audio: UNTOUCHED });
      if (recorder) stream.getTracks().forEach((track) => track.stop());
      else record(stream);
    } catch (error) {
      show(false, `The microphone could not be used (${error.message}). Allow it in the browser, or choose a file.`);
    }
    button.ariaBusy = "false";
  });
  input.addEventListener("change", preview);
}

document.querySelectorAll(".recorder").forEach(setUp);
