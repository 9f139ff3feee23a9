// The spectrogram with the band to drag, and the time bar under it.

import { find, findAs, locate, make, paint, percent, readPalette, setText, tenths } from "./dom.js";

/** @typedef {import("./link.js").Frame} Frame @typedef {import("./link.js").State} State */

// A press so near to an edge of the band moves that edge. A drag that is shorter is a tap.
const GRIP_PX = 12, LEAST_DRAG_PX = 4;
const THIRD_OCTAVE = 2 ** (1 / 6), TIME_STEPS = 300;

export class Spectrogram {
  /**
   * @param {(low: number, high: number) => Promise<void>} setBand
   * @param {(share: number) => Promise<void>} seek
   */
  constructor(setBand, seek) {
    /** @type {?State} */
    this.state = null;
    this.levels = new Uint8Array();
    this.palette = new Uint32Array();
    /** @type {?{fixedHz: number, movingHz: number, startY: number, hasMoved: boolean}} */
    this.drag = null;
    this.nSeeks = 0;
    this.setBand = setBand;
    const area = find("spectrogram"), time = findAs("time", HTMLInputElement);
    area.addEventListener("pointerdown", (event) => this.press(event));
    area.addEventListener("pointermove", (event) => this.move(event));
    area.addEventListener("pointerup", (event) => this.release(event));
    area.addEventListener("pointercancel", () => { this.drag = null; });
    // A phone moves a touch onto the nearest element that takes clicks, which would be the time bar.
    area.addEventListener("click", (event) => event.preventDefault());
    time.addEventListener("input", () => {
      this.nSeeks++;
      seek(time.valueAsNumber / TIME_STEPS).then(() => this.nSeeks--);
    });
  }

  /** @param {PointerEvent} event */
  frequencyAt(event) {
    return (1 - locate(event, find("spectrogram")).down) * (this.state ? this.state.top_hz : 0);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (!this.state || event.button !== 0) return;
    const area = find("spectrogram"), hz = this.frequencyAt(event), [low, high] = this.state.band_hz;
    const gripHz = GRIP_PX / area.clientHeight * this.state.top_hz;
    const [near, far] = Math.abs(hz - low) < Math.abs(hz - high) ? [low, high] : [high, low];
    const fixedHz = Math.abs(hz - near) < gripHz ? far : hz;
    this.drag = { fixedHz, movingHz: hz, startY: event.clientY, hasMoved: false };
    area.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  move(event) {
    if (!this.drag || !find("spectrogram").hasPointerCapture(event.pointerId)) return;
    this.drag.movingHz = this.frequencyAt(event);
    if (Math.abs(event.clientY - this.drag.startY) >= LEAST_DRAG_PX) this.drag.hasMoved = true;
    this.showBand();
  }

  /**
   * A tap takes the third octave round it.
   * @param {PointerEvent} event
   */
  async release(event) {
    this.move(event);
    const { drag } = this;
    if (!drag) return;
    const edges = drag.hasMoved ? [drag.fixedHz, drag.movingHz]
      : [drag.movingHz / THIRD_OCTAVE, drag.movingHz * THIRD_OCTAVE];
    await this.setBand(Math.round(Math.min(...edges)), Math.round(Math.max(...edges)));
    if (this.drag === drag) this.drag = null;
  }

  showBand() {
    if (!this.state) return;
    const { drag } = this;
    const edges = drag && drag.hasMoved ? [drag.fixedHz, drag.movingHz] : this.state.band_hz;
    find("below").style.height = percent(Math.min(...edges) / this.state.top_hz);
    find("above").style.height = percent(1 - Math.max(...edges) / this.state.top_hz);
  }

  /** @param {Frame} frame */
  show(frame) {
    const { state, changed, parts } = frame;
    this.state = state;
    if (parts.spectrogram_palette) this.palette = readPalette(parts.spectrogram_palette);
    if (parts.spectrogram_palette || parts.columns.length) this.showLevels(frame);
    if (changed.top_hz) showTicks(state.top_hz);
    this.showBand();
    if (changed.time_bar || changed.on) showEvents(state, frame.n_columns);
    const { span_s: [first, last], position_s: position } = state.time_bar;
    const share = (position - first) / (last - first);
    const isAtEdge = state.live && !state.on.includes("freeze");
    Object.assign(find("cursor"), { hidden: isAtEdge }).style.left = percent(share);
    if (this.nSeeks === 0) findAs("time", HTMLInputElement).valueAsNumber = TIME_STEPS * share;
    const seconds = `${tenths(position)} s`;
    setText("position", isAtEdge ? `Last ${Math.round(last - first)} s` : seconds);
    find("time").setAttribute("aria-valuetext", seconds);
  }

  /** @param {Frame} frame */
  showLevels(frame) {
    const { n_rows: nRows, n_columns: nColumns, parts: { columns } } = frame;
    if (this.levels.length !== nRows * nColumns) this.levels = new Uint8Array(nRows * nColumns);
    for (let at = 0; at < columns.length; at += 2 + nRows) {
      const column = columns[at] | columns[at + 1] << 8;
      this.levels.set(columns.subarray(at + 2, at + 2 + nRows), column * nRows);
    }
    const { levels, palette } = this;
    paint("levels", nColumns, nRows, (pixels) => {
      for (let x = 0; x < nColumns; x++) {
        const start = (x + frame.state.time_bar.first_column) % nColumns * nRows;
        for (let row = 0; row < nRows; row++) {
          pixels[(nRows - 1 - row) * nColumns + x] = palette[levels[start + row]];
        }
      }
    });
  }
}

/** @param {number} topHz */
function showTicks(topHz) {
  const decade = 10 ** Math.floor(Math.log10(topHz / 5));
  const stepHz = decade * ([1, 2, 5].find((factor) => factor * decade >= topHz / 5) || 10);
  const ticks = [];
  for (let hz = stepHz; hz < 0.94 * topHz; hz += stepHz) {
    const tick = make("span", `${hz / 1000} kHz`);
    tick.style.bottom = percent(hz / topHz);
    ticks.push(tick);
  }
  find("ticks").replaceChildren(...ticks);
}

/**
 * @param {State} state
 * @param {number} nColumns
 */
function showEvents(state, nColumns) {
  find("events").replaceChildren(...state.time_bar.event_columns.map((column) => {
    const mark = make("span");
    mark.style.left = percent(column / nColumns);
    return mark;
  }));
}
