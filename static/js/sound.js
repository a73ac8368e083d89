// Playing clips through Web Audio, which tells exactly when one has been heard to its end.
const RATE = 48000;
const START_MS = 1000;

let context = null;
let playing = null;

// Call from a click or key press: browsers start audio only then.
export function unlock() {
  // An iPhone's mute switch silences Web Audio, unless it is declared to be playback.
  if (navigator.audioSession) navigator.audioSession.type = "playback";
  context ??= new AudioContext({ sampleRate: RATE });
  context.resume();
}

// Decoding needs no gesture, so clips can be made ready before the first one.
export const decode = (bytes) => new OfflineAudioContext(1, 1, RATE).decodeAudioData(bytes);

export function stop() {
  playing?.interrupt();
}

// Resolves to "ended", "interrupted", or "blocked" if the browser will not play without a gesture.
export async function play(buffer) {
  stop();
  if (context && context.state !== "running") {
    await Promise.race([context.resume(), new Promise((resolve) => setTimeout(resolve, START_MS))]);
    stop();
  }
  if (context?.state !== "running") return "blocked";
  return new Promise((resolve) => {
    const source = new AudioBufferSourceNode(context, { buffer });
    const finish = (outcome) => {
      source.onended = context.onstatechange = playing = null;
      source.stop();
      resolve(outcome);
    };
    playing = { interrupt: () => finish("interrupted") };
    source.onended = () => finish("ended");
    // A phone call, say, takes the audio away in the middle of a clip.
    context.onstatechange = () => context.state === "running" || finish("blocked");
    source.connect(context.destination);
    source.start();
  });
}
