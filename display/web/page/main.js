// Joins the page's parts to the link.

import { Controls } from "./controls.js";
import { setText, showText } from "./dom.js";
import { follow } from "./link.js";
import { showLists } from "./lists.js";
import { MapView } from "./map.js";
import { Speaker } from "./speaker.js";
import { Spectrogram } from "./spectrogram.js";
import { Talkers } from "./talkers.js";

const speaker = new Speaker();
const controls = new Controls(speaker);
export const map = new MapView((col, row) => controls.send("aim", { col, row }));
const talkers = new Talkers((id) => controls.send("talker", { id }));
const spectrogram = new Spectrogram(
  (low, high) => controls.setBand(low, high),
  (share) => controls.send("seek", { share }));

/** @param {import("./link.js").Frame} frame */
function show(frame) {
  speaker.play(frame.parts.sound, frame.sound_rate_hz);
  map.show(frame);
  spectrogram.show(frame);
  talkers.show(frame.state);
  controls.show(frame.state, frame.changed);
  showLists(frame.state, frame.changed);
}

/** @param {string} trouble */
function warn(trouble) {
  document.body.classList.toggle("offline", Boolean(trouble));
  showText("trouble", trouble);
  if (trouble) setText("mode", "Not connected");
}

follow(show, warn, () => speaker.context !== null);
