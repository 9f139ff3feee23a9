// The link to the server: frames in, and commands out. broadcast.h describes a frame's message.

/**
 * @typedef {{number: number, level_db: number, azimuth_deg: number, elevation_deg: number,
 *   x_m: number, y_m: number, col: number, row: number, edge: boolean, ghost_of?: number, echo_of?: number}} Mark
 * @typedef {{col: number, row: number, azimuth_deg: number, elevation_deg: number,
 *   level_db: ?number}} Aim
 * @typedef {{span_s: number[], position_s: number, first_column: number,
 *   event_columns: number[]}} TimeBar
 * @typedef {{id: number, azimuth_deg: number, speaking: boolean}} Talker
 * @typedef {{title: string, unit: string, grid: {width: number, height: number}, marks: Mark[],
 *   top_db: ?number, remark: string, badge: string, aim: ?Aim, message: string, status: string,
 *   settings: Object<string, string|number|boolean|null>, notices: {text: string}[],
 *   files: ?{name: string, bytes: number}[], on: string[], live: boolean, band_hz: number[],
 *   talkers: ?{known: Talker[], chosen: number, all_round: boolean},
 *   top_hz: number, time_bar: TimeBar, methods: {name: string, title: string}[]}} State
 * @typedef {{state: State, changed: Partial<State>, parts: Object<string, Uint8Array>,
 *   photo_frame: number, n_rows: number, n_columns: number, sound_rate_hz: number}} Frame
 */

const API = "api/v1/";
// A frame may take 2 s, and a change of the settings 4 s more.
const STALE_MS = 2500, GIVE_UP_MS = 10000, RETRY_MS = 1000;
const LOST = "The board does not answer. Trying again…", WAITING = "Waiting for the board…";
const viewer = Math.floor(Math.random() * 2 ** 48);

/** What the server has refused, with its reason. */
class Refusal extends Error {}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Gives the reply's body.
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function request(route, options = {}) {
  const timer = new AbortController();
  const timeout = setTimeout(() => timer.abort(), GIVE_UP_MS);
  try {
    const reply = await fetch(API + route, { ...options, signal: timer.signal });
    if (!reply.ok) throw new Refusal((await reply.json()).error);
    return await reply.arrayBuffer();
  } finally {
    clearTimeout(timeout);
  }
}

/** @param {unknown} fault */
export function explain(fault) {
  if (!(fault instanceof Refusal)) return LOST;
  return `${fault.message[0].toUpperCase()}${fault.message.slice(1)}.`;
}

/** @param {ArrayBuffer} message */
function unpack(message) {
  let end = 4 + new DataView(message).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(message.slice(4, end)));
  /** @type {Object<string, Uint8Array>} */
  const parts = {};
  for (const [name, size] of header.parts) {
    parts[name] = new Uint8Array(message.slice(end, end + size));
    end += size;
  }
  return { ...header, changed: header.state, parts };
}

/** A hidden page asks for nothing, unless it plays sound. */
function untilVisible() {
  return new Promise((resolve) =>
    document.addEventListener("visibilitychange", resolve, { once: true }));
}

/**
 * Gives null after a failure.
 * @param {number} after
 * @param {boolean} listens
 * @param {(trouble: string) => void} warn
 */
async function fetchFrame(after, listens, warn) {
  const stale = setTimeout(() => warn(WAITING), STALE_MS);
  try {
    const frame = unpack(await request(`frame?viewer=${viewer}&after=${after}&listen=${+listens}`));
    warn("");
    return frame;
  } catch (fault) {
    warn(explain(fault));
    return null;
  } finally {
    clearTimeout(stale);
  }
}

/**
 * Shows frames for ever. An old map must not pass for a live one, so `warn` gets a sentence while
 * no frames come, and "" once they do.
 * @param {(frame: Frame) => void} show
 * @param {(trouble: string) => void} warn
 * @param {() => boolean} listens
 */
export async function follow(show, warn, listens) {
  const state = {};
  let after = 0;
  for (;;) {
    if (document.hidden && !listens()) {
      warn(WAITING);
      await untilVisible();
    }
    const frame = await fetchFrame(after, listens(), warn);
    after = frame ? frame.frame : 0;
    try {
      if (frame) show({ ...frame, state: Object.assign(state, frame.changed) });
    } catch (fault) {
      warn(`This browser cannot show the frame: ${fault}`);
      after = 0;
    }
    if (after === 0) await sleep(RETRY_MS);
  }
}
