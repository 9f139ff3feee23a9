// The map over the camera's picture, with its marks, its colour scale and the chosen point.

import { find, findAs, locate, make, paint, percent, readPalette, setText, showText, tenths } from "./dom.js";
import { request } from "./link.js";
import { decodeMap } from "./map_code.js";

/** @typedef {import("./link.js").Frame} Frame @typedef {import("./link.js").State} State */

// An arrow key moves the chosen point by this share of the map.
const KEY_STEP = 1 / 40;
const OPAQUE = 0xff000000;
/** @type {Object<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class MapView {
  /** @param {(col: number, row: number) => void} aim */
  constructor(aim) {
    this.aim = aim;
    /** @type {?State} */
    this.state = null;
    this.places = new Uint8Array();
    this.palette = new Uint32Array();
    this.photoFrame = 0;
    this.isFetching = false;
    find("view").addEventListener("pointerup", (event) => {
      const at = locate(event, find("view"));
      if (event.button === 0) this.choose(at.across, at.down);
    });
    find("view").addEventListener("keydown", (event) => this.move(event));
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  choose(across, down) {
    if (!this.state) return;
    const pixel = (/** @type {number} */ share, /** @type {number} */ count) =>
      Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    this.aim(pixel(across, this.state.grid.width), pixel(down, this.state.grid.height));
  }

  /** @param {KeyboardEvent} event */
  move(event) {
    const arrow = ARROWS[event.key];
    if (event.key === "Escape") this.aim(-1, -1);
    if (!arrow || !this.state) return;
    event.preventDefault();
    const { aim, grid } = this.state;
    this.choose((aim ? (aim.col + 0.5) / grid.width : 0.5) + KEY_STEP * arrow[0],
      (aim ? (aim.row + 0.5) / grid.height : 0.5) + KEY_STEP * arrow[1]);
  }

  /** @param {Frame} frame */
  show(frame) {
    const { state, changed, parts } = frame;
    const { width, height } = state.grid;
    this.state = state;
    if (changed.grid) {
      document.documentElement.style.setProperty("--proportion", String(findProportion(state)));
    }
    if (parts.palette) {
      this.palette = readPalette(parts.palette);
      paint("scale-bar", 255, 1, (pixels) => pixels.set(this.palette.subarray(1).map((colour) => colour | OPAQUE)));
    }
    if (parts.map) this.places = decodeMap(parts.map, width, height);
    if (parts.map || parts.palette) {
      paint("map", width, height, (pixels) => {
        const { places, palette } = this;
        for (let i = 0; i < places.length; i++) pixels[i] = palette[places[i]];
      });
    }
    this.showPhoto(frame.photo_frame);
    showMarks(state);
    showAim(state);
    showText("badge", [state.badge, state.on.includes("hold") ? "held" : ""].filter(Boolean).join(", "));
    showText("remark", state.remark);
    const top = state.top_db;
    setText("scale-low", top === null ? "" : tenths(top - Number(state.settings.range)));
    setText("scale-high", top === null ? state.unit : `${tenths(top)} ${state.unit}`);
  }

  /**
   * One picture is fetched at a time, so a slow link gets fewer.
   * @param {number} photoFrame
   */
  async showPhoto(photoFrame) {
    const canvas = findAs("photo", HTMLCanvasElement), context = canvas.getContext("2d");
    canvas.hidden = photoFrame === 0;
    if (canvas.hidden || photoFrame === this.photoFrame || this.isFetching || !context) return;
    this.isFetching = true;
    const photo = await request("photo.jpg")
      .then((bytes) => createImageBitmap(new Blob([bytes])))
      .catch(() => null);
    this.isFetching = false;
    if (!photo) return;
    this.photoFrame = photoFrame;
    Object.assign(canvas, { width: photo.width, height: photo.height });
    context.drawImage(photo, 0, 0);
    photo.close();
  }
}

/**
 * That of the scene, whose pixels need not be square; but no sliver.
 * @param {State} state
 */
function findProportion(state) {
  const grid = /** @type {Object<string, any>} */ (state.grid);
  const across = grid.x_m || grid.across_m || grid.azimuth_deg;
  const up = grid.y_m || grid.up_m || grid.elevation_deg;
  return Math.min(Math.max((across[1] - across[0]) / (up[1] - up[0]) || 1, 0.5), 4);
}

/**
 * @param {HTMLElement} element
 * @param {{col: number, row: number}} at
 * @param {State} state
 */
function place(element, at, state) {
  const across = (at.col + 0.5) / state.grid.width, down = (at.row + 0.5) / state.grid.height;
  Object.assign(element.style, { left: percent(across), top: percent(down) });
  element.classList.toggle("at-top", down < 0.1);
  element.classList.toggle("at-right", across > 0.9);
}

/** @param {State} state */
function showMarks(state) {
  find("marks").replaceChildren(...state.marks.map((mark) => {
    const ring = make("div", make("span", String(mark.number)));
    ring.classList.toggle("doubtful", Boolean(mark.ghost_of || mark.echo_of || mark.edge));
    place(ring, mark, state);
    return ring;
  }));
}

/** @param {State} state */
function showAim(state) {
  const { aim } = state;
  find("cross").hidden = !aim;
  if (!aim) {
    setText("readout", `Tap the map to read a point, or to ${state.talkers ? "choose a talker" : "listen there"}.`);
    return;
  }
  place(find("cross"), aim, state);
  const level = aim.level_db === null ? "" : `: ${tenths(aim.level_db)} ${state.unit}`;
  setText("readout", `At the cross, ${tenths(aim.azimuth_deg)}°, ${tenths(aim.elevation_deg)}°${level}`);
}
