// Requests that outlast a lost connection. The server counts a resent answer once.
const RETRY_MS = 1000;
const TIMEOUT_MS = 20000;

export class Refusal extends Error {}

export async function persistently(address, options, read, onTrouble) {
  for (let attempt = 1; ; attempt += 1) {
    let trouble = "The connection is lost";
    try {
      const response = await fetch(address, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS * attempt) });
      if (response.ok) {
        const body = await read(response);
        if (attempt > 1) onTrouble(null);
        return body;
      }
      if (response.status < 500 && response.status !== 429) throw new Refusal((await response.json()).detail);
      trouble = "The server is not taking answers just now";
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    onTrouble(trouble);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// A vote that is not yet acknowledged, kept in case the page is closed or reloaded first.
// Where the browser forbids storage, the open page still holds it.
export const heldVote = {
  read: (key) => quietly(() => JSON.parse(localStorage.getItem(`vote-${key}`))),
  hold: (key, vote) => quietly(() => localStorage.setItem(`vote-${key}`, JSON.stringify(vote))),
  release: (key) => quietly(() => localStorage.removeItem(`vote-${key}`)),
};

function quietly(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
