// Reads a map's places in the palette. map_code.h describes the code.

const TILE = 32, FRACTION_BITS = 6, HALF = 1 << (FRACTION_BITS - 1);

/** @param {number} side */
function pad(side) {
  return Math.floor((side + TILE - 2) / TILE) * TILE + 1;
}

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
    this.toPass = this.readCount();
  }

  /** After the last correction, all points are passed over. */
  readCount() {
    let count = 0;
    for (let shift = 0; this.at < this.bytes.length; shift += 7) {
      const byte = this.bytes[this.at++];
      count |= (byte & 0x7f) << shift;
      if (byte < 0x80) return count;
    }
    return 2 ** 30 - 1;
  }

  /** @param {number} predicted */
  readPoint(predicted) {
    if (this.toPass-- > 0) return predicted;
    const place = (((predicted + HALF) >> FRACTION_BITS) + this.bytes[this.at++]) & 0xff;
    this.toPass = this.readCount();
    return place << FRACTION_BITS;
  }
}

/**
 * @param {Uint8Array} bytes
 * @param {number} width
 * @param {number} height
 */
export function decodeMap(bytes, width, height) {
  const nCols = pad(width), nRows = pad(height);
  const known = new Uint16Array(nCols * nRows), reader = new Reader(bytes);
  let before = 0;
  for (let row = 0; row < nRows; row += TILE) {
    for (let col = 0; col < nCols; col += TILE) {
      before = reader.readPoint(before);
      known[row * nCols + col] = before;
    }
  }
  for (let step = TILE / 2; step >= 1; step >>= 1) {
    for (const isDown of [false, true]) {
      const reach = isDown ? step * nCols : step, colStep = isDown ? step : 2 * step;
      for (let row = isDown ? step : 0; row < nRows; row += 2 * step) {
        for (let at = row * nCols + (isDown ? 0 : step); at < (row + 1) * nCols; at += colStep) {
          known[at] = reader.readPoint((known[at - reach] + known[at + reach]) >> 1);
        }
      }
    }
  }
  const places = new Uint8Array(width * height);
  for (let row = 0; row < height; row++) {
    for (let col = 0; col < width; col++) {
      places[row * width + col] = (known[row * nCols + col] + HALF) >> FRACTION_BITS;
    }
  }
  return places;
}
