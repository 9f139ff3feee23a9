// The buttons, the fields and the keys, and the commands that they send.

import { find, findAs, make, setText, showText } from "./dom.js";
import { explain, request } from "./link.js";

/** @typedef {import("./link.js").State} State */

const REFUSAL_SHOWN_MS = 8000;
const NUMBER_FIELDS = ["distance", "range", "average"];

export class Controls {
  /** @param {import("./speaker.js").Speaker} speaker */
  constructor(speaker) {
    this.speaker = speaker;
    /** @type {?State} */
    this.state = null;
    this.refusal = "";
    this.refusedAt = 0;
    /** @type {Promise<void>} */
    this.queue = Promise.resolve();
    /** @type {Object<string, object>} */
    this.newest = {};
    /** @type {Set<string>} The fields that are being typed in, or whose value is on its way. */
    this.edited = new Set();
    this.attachButtons();
    this.attachFields();
    document.addEventListener("keydown", pressShortcut);
  }

  /**
   * Commands go one after another. Of the seeks or aims that wait, only the newest is sent.
   * @param {string} route
   * @param {object} body
   */
  send(route, body) {
    this.newest[route] = body;
    this.queue = this.queue.then(async () => {
      if ((route === "seek" || route === "aim") && this.newest[route] !== body) return;
      const method = route === "settings" ? "PATCH" : "POST";
      this.refusal = await request(route, { method, body: JSON.stringify(body) }).then(() => "", explain);
      this.refusedAt = performance.now();
    });
    return this.queue;
  }

  /**
   * @param {number} low
   * @param {number} high
   */
  setBand(low, high) {
    return this.send("settings", { band: `${low}:${high}` });
  }

  /** @param {string} name */
  isOn(name) {
    return this.state !== null && this.state.on.includes(name);
  }

  attachButtons() {
    const use = (/** @type {object} */ body) => this.send("control", body);
    /** @type {Object<string, () => unknown>} */
    const actions = {
      listen: () => this.speaker.toggle(),
      snapshot: () => (this.state && this.state.files ? use({ name: "snapshot" }) : downloadPicture()),
      learn: () => use({ name: this.isOn("learn") ? "forget" : "learn" }),
      "event-back": () => use({ name: "event", direction: -1 }),
      "event-on": () => use({ name: "event", direction: 1 }),
      "useful-band": () => this.send("settings", { band: "useful" }),
      autofocus: () => this.send("settings", { distance: "auto" }),
    };
    for (const name of ["freeze", "play", "record", "hold"]) {
      actions[name] = () => use({ name, on: !this.isOn(name) });
    }
    for (const [id, action] of Object.entries(actions)) {
      find(id).addEventListener("click", (event) => {
        // After a click with the mouse, Space should freeze, and not press the button again.
        if (event.detail > 0) find(id).blur();
        action();
      });
    }
  }

  attachFields() {
    const value = (/** @type {string} */ id) => findAs(id, HTMLInputElement).value;
    for (const name of NUMBER_FIELDS) {
      this.attachField(name, () => this.send("settings", { [name]: value(name) }));
    }
    for (const id of ["band-low", "band-high"]) {
      this.attachField(id, () => this.moveEdge(id, parseFloat(value("band-low")), parseFloat(value("band-high"))));
    }
    const method = findAs("method", HTMLSelectElement);
    this.attachField("method", () => this.send("settings", { method: method.value }));
  }

  /**
   * An edge that is typed past the other takes that along, an octave away.
   * @param {string} id
   * @param {number} low
   * @param {number} high
   */
  moveEdge(id, low, high) {
    if (Number.isNaN(low + high)) return Promise.resolve();
    if (low < high) return this.setBand(low, high);
    return id === "band-low" ? this.setBand(low, 2 * low) : this.setBand(high / 2, high);
  }

  /**
   * @param {string} id
   * @param {() => Promise<void>} apply
   */
  attachField(id, apply) {
    find(id).addEventListener("input", () => this.edited.add(id));
    find(id).addEventListener("blur", () => this.queue.then(() => this.edited.delete(id)));
    find(id).addEventListener("change", () => apply().then(() => this.edited.delete(id)));
  }

  /**
   * @param {string} id
   * @param {unknown} value
   */
  fill(id, value) {
    const field = /** @type {HTMLInputElement} */ (find(id));
    const text = field.type === "number" && typeof value !== "number" ? "" : String(value);
    if (!this.edited.has(id) && field.value !== text) field.value = text;
  }

  /**
   * @param {State} state
   * @param {Partial<State>} changed
   */
  show(state, changed) {
    this.state = state;
    if (changed.methods) {
      find("method").replaceChildren(...state.methods.map(({ name, title }) => new Option(title, name)));
    }
    for (const name of [...NUMBER_FIELDS, "method"]) this.fill(name, state.settings[name]);
    this.fill("band-low", Math.round(state.band_hz[0]));
    this.fill("band-high", Math.round(state.band_hz[1]));
    this.showButtons(state);
    const isRefused = Boolean(this.refusal) && performance.now() < this.refusedAt + REFUSAL_SHOWN_MS;
    showText("message", isRefused ? this.refusal : state.message);
    find("message").classList.toggle("refusal", isRefused);
  }

  /** @param {State} state */
  showButtons(state) {
    for (const name of ["freeze", "play", "record", "hold", "learn"]) {
      find(name).setAttribute("aria-pressed", String(this.isOn(name)));
    }
    find("listen").setAttribute("aria-pressed", String(this.speaker.context !== null));
    const isFrozen = this.isOn("freeze");
    setText("freeze", state.live ? (isFrozen ? "Go live" : "Freeze") : (isFrozen ? "Resume" : "Pause"));
    setText("record", this.isOn("record") ? "Stop" : isFrozen && state.live ? "Save past" : "Record");
    setText("learn", this.isOn("learn") ? "Forget baseline" : "Learn baseline");
    findAs("record", HTMLButtonElement).disabled = !state.live || !state.files;
    Object.assign(find("play"), { hidden: !state.live, disabled: !isFrozen });
  }
}

function downloadPicture() {
  const link = make("a");
  link.setAttribute("href", "api/v1/picture.png");
  link.setAttribute("download", "beamcam.png");
  link.click();
}

/**
 * A field keeps its keys, and Space presses the button that has the focus.
 * @param {KeyboardEvent} event
 */
function pressShortcut(event) {
  const key = event.key === " " ? "Space" : event.key.toUpperCase();
  const owners = key === "Space" ? "input[type=number], select, button" : "input[type=number], select";
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat ||
    (event.target instanceof Element && event.target.matches(owners))) return;
  for (const button of Array.from(document.querySelectorAll("button"))) {
    if (button.getAttribute("aria-keyshortcuts") === key) {
      event.preventDefault();
      button.click();
    }
  }
}
