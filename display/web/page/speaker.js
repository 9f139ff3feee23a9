// Plays the sound that comes with the frames.

// Sound comes a frame at a time, so playing starts a few frames late. A longer queue loses sound.
const START_S = 0.12, MOST_QUEUED_S = 0.6;

export class Speaker {
  constructor() {
    /** @type {?AudioContext} */
    this.context = null;
    this.endS = 0;
  }

  /** A browser lets sound start only from a tap or a key. */
  toggle() {
    if (this.context) this.context.close();
    this.context = this.context ? null : new AudioContext();
    this.endS = 0;
  }

  /**
   * Pieces that were resampled one by one would click, so the context takes the sound's own rate.
   * @param {Uint8Array} bytes
   * @param {number} rateHz
   */
  play(bytes, rateHz) {
    if (!this.context || bytes.length === 0) return;
    if (this.context.sampleRate !== Math.round(rateHz)) {
      this.context.close();
      this.context = new AudioContext({ sampleRate: Math.round(rateHz) });
      this.endS = 0;
    }
    const { context } = this, samples = new Int16Array(bytes.buffer);
    if (this.endS <= context.currentTime) {
      this.endS = Math.round((context.currentTime + START_S) * context.sampleRate) / context.sampleRate;
    }
    if (this.endS > context.currentTime + MOST_QUEUED_S) return;
    const buffer = context.createBuffer(1, samples.length, context.sampleRate);
    buffer.getChannelData(0).set(Float32Array.from(samples, (value) => value / 32768));
    const source = context.createBufferSource();
    source.buffer = buffer;
    source.connect(context.destination);
    source.start(this.endS);
    this.endS += buffer.duration;
  }
}
