// The talkers: a compass for an array that hears all round, and a button to choose each one.

import { find, make, percent, showText } from "./dom.js";

/** @typedef {import("./link.js").State} State */

// How far from the compass's middle a talker stands, as a share of its width.
const ORBIT = 0.37;

export class Talkers {
  /** @param {(id: number) => void} choose */
  constructor(choose) {
    this.choose = choose;
    /** @type {Map<number, {button: HTMLElement, dot: HTMLElement}>} They last, to keep the focus. */
    this.elements = new Map();
  }

  /** @param {number} id */
  add(id) {
    const pair = { button: make("button"), dot: make("div", String(id)) };
    for (const element of [pair.button, pair.dot]) element.addEventListener("click", () => this.choose(id));
    find("talker-list").append(pair.button);
    find("compass").append(pair.dot);
    this.elements.set(id, pair);
    return pair;
  }

  /** @param {State} state */
  show({ talkers }) {
    find("talkers").hidden = !talkers;
    if (!talkers) return;
    find("compass").hidden = !talkers.all_round;
    showText("no-talkers", talkers.known.length ? "" : "Nobody has spoken yet.");
    for (const [id, { button, dot }] of this.elements) {
      if (talkers.known.some((talker) => talker.id === id)) continue;
      button.remove();
      dot.remove();
      this.elements.delete(id);
    }
    for (const talker of talkers.known) {
      const { button, dot } = this.elements.get(talker.id) || this.add(talker.id);
      const angle = talker.azimuth_deg * Math.PI / 180, isChosen = talker.id === talkers.chosen;
      const text = `Talker ${talker.id} at ${Math.round(talker.azimuth_deg)}°`.replace("-", "−");
      if (button.textContent !== text) button.textContent = text;
      button.setAttribute("aria-pressed", String(isChosen));
      dot.style.left = percent(0.5 + ORBIT * Math.sin(angle));
      dot.style.top = percent(0.5 - ORBIT * Math.cos(angle));
      dot.classList.toggle("chosen", isChosen);
      for (const element of [button, dot]) element.classList.toggle("speaking", talker.speaking);
    }
  }
}
