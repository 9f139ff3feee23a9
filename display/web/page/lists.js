// The page's heading, and its lists: peaks, warnings and saved files.

import { find, make, setText, showText, tenths } from "./dom.js";

/** @typedef {import("./link.js").State} State @typedef {import("./link.js").Mark} Mark */

/**
 * @param {Mark} mark
 * @param {Mark[]} marks
 */
function describeDoubt(mark, marks) {
  if (mark.ghost_of) return `ghost of ${marks[mark.ghost_of - 1].number}?`;
  if (mark.echo_of) return `echo of ${marks[mark.echo_of - 1].number}`;
  return mark.edge ? "on the edge" : "";
}

/** @param {State} state */
function showPeaks({ marks, unit, settings, talkers }) {
  const isInMetres = Boolean(settings.plane || settings.corners) && !settings.sphere;
  const heading = marks.length > 4 ? `${marks.length} peaks` : "Peaks";
  setText("peaks-heading", talkers ? "Speaking, with levels in the voices’ own band" : heading);
  setText("unit", unit);
  setText("across", isInMetres ? "x, m" : "Azimuth");
  setText("up", isInMetres ? "y, m" : "Elevation");
  find("peaks").replaceChildren(...marks.map((mark) => {
    const place = isInMetres ? [mark.x_m, mark.y_m].map((metres) => metres.toFixed(2).replace("-", "−"))
      : [mark.azimuth_deg, mark.elevation_deg].map((degrees) => `${tenths(degrees)}°`);
    const cells = [String(mark.number), tenths(mark.level_db), ...place, describeDoubt(mark, marks)];
    return make("tr", ...cells.map((text) => make("td", text)));
  }));
}

/** @param {State} state */
function showNotices({ notices }) {
  const count = notices.length;
  find("notices").hidden = count === 0;
  find("notice-list").replaceChildren(...notices.map((notice) => make("li", notice.text)));
  showText("notice-count", count ? `${count} warning${count > 1 ? "s" : ""}` : "");
}

/** @param {State} state */
function showFiles({ files, live }) {
  find("files").replaceChildren(...(files || []).map(({ name, bytes }) => {
    const link = make("a", name, make("small", `${(bytes / 1e6).toFixed(1)} MB`));
    link.setAttribute("href", `api/v1/files/${encodeURIComponent(name)}`);
    link.setAttribute("download", name);
    return make("li", link);
  }));
  const saved = files ? "Snapshots appear here." : "A snapshot goes straight to this device.";
  const recording = files ? "So do recordings." : "To record, start the server with -o FOLDER.";
  const empty = `${saved} ${live ? recording : "Only a live input can be recorded."}`;
  showText("no-files", files && files.length ? "" : empty);
}

/** @param {State} state */
function showMode({ on, live }) {
  const isStill = on.includes("freeze");
  const mode = live ? (isStill ? "Frozen" : "Live") : (isStill ? "Paused" : "Playing");
  setText("mode", on.includes("record") ? "● Recording" : mode);
  find("mode").className = on.includes("record") ? "alarm" : isStill ? "still" : "";
}

/**
 * @param {State} state
 * @param {Partial<State>} changed
 */
export function showLists(state, changed) {
  setText("title", state.title);
  if ("title" in changed) document.title = `${state.title} · beamcam`;
  setText("status", state.status);
  showMode(state);
  if (changed.marks || changed.unit || changed.settings) showPeaks(state);
  if (changed.notices) showNotices(state);
  if ("files" in changed) showFiles(state);
}
