// Small helpers for the page's elements. Text from the server is only ever set as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function findAs(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

/** @param {string} id */
export function find(id) {
  return findAs(id, HTMLElement);
}

/**
 * @param {string} tag
 * @param {...(string|Node)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * A screen reader would repeat a text that is set again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (find(id).textContent !== text) find(id).textContent = text;
}

/**
 * Hides the element while there is no text.
 * @param {string} id
 * @param {string} text
 */
export function showText(id, text) {
  setText(id, text);
  find(id).hidden = !text;
}

/** @param {number} share */
export function percent(share) {
  return `${100 * share}%`;
}

/**
 * With one decimal and a true minus sign.
 * @param {number} value
 */
export function tenths(value) {
  return (Math.round(10 * value) / 10 + 0).toFixed(1).replace("-", "−");
}

/**
 * Where a pointer is within an element, as shares from its top left.
 * @param {MouseEvent} event
 * @param {HTMLElement} element
 */
export function locate(event, element) {
  const box = element.getBoundingClientRect();
  const limit = (/** @type {number} */ share) => Math.min(Math.max(share, 0), 1);
  return {
    across: limit((event.clientX - box.left) / box.width),
    down: limit((event.clientY - box.top) / box.height),
  };
}

/**
 * The server's colours have blue in the first byte, and a canvas wants red there.
 * @param {Uint8Array} bytes
 */
export function readPalette(bytes) {
  const swapped = bytes.map((_, i) => bytes[i % 2 ? i : i ^ 2]);
  return new Uint32Array(swapped.buffer);
}

/**
 * Sizes a canvas and colours its pixels.
 * @param {string} id
 * @param {number} width
 * @param {number} height
 * @param {(pixels: Uint32Array) => void} fill
 */
export function paint(id, width, height, fill) {
  const canvas = findAs(id, HTMLCanvasElement);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  fill(new Uint32Array(image.data.buffer));
  const context = canvas.getContext("2d");
  if (context) context.putImageData(image, 0, 0);
}
