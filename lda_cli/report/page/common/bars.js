// Horizontal bars. In the page they are plain elements, so that long labels wrap, rows can be links, and a long list
// breaks across printed pages. Plotly draws the same rows for saving.
//
// A row has a `label`, a `value` and a `text` for its figure. It may have an interval (`low`, `high`), a `total` to
// draw behind it, `isFaint`, an `href`, and `rich`, which replaces its label in the page. A `heading` stands alone.

import { make } from "./dom.js";
import { greatest } from "./format.js";
import { plain, wrapped } from "./plot.js";

const LINE = { characters: 44, height: 15 }; // of a saved label
const SAVED_ROWS = 240; // a browser cannot make a much taller image
export const INTERVAL_ROOM = 1.6; // times the largest value. A tiny group's interval would flatten everything else.

function rangeOf(rows, room) {
  const drawn = rows.filter((row) => !row.heading);
  const longest = greatest([0, ...drawn.map((row) => Math.abs(row.total ?? row.value))]);
  const reach = (ends) => Math.min(greatest([0, ...ends]), room * longest || Infinity);
  return [-reach(drawn.map((row) => -(row.low ?? row.value))), reach(drawn.map((row) => row.high ?? row.total ?? row.value))];
}

export function track(row, [least, most]) {
  const place = (value) => (100 * (Math.min(Math.max(value, least), most) - least)) / (most - least || 1);

  function span(selector, from, to) {
    const element = make(selector);
    element.style.left = `${place(Math.min(from, to))}%`;
    element.style.width = `${Math.abs(place(to) - place(from))}%`;
    return element;
  }

  return make(
    "span.track",
    row.total > 0 && span("span.bar.faint", 0, row.total),
    span(row.isFaint ? "span.bar.faint" : "span.bar", 0, row.value),
    least < 0 && span("span.zero", 0, 0),
    row.high > row.low && span(`span.interval${row.low < least ? ".cut-low" : ""}${row.high > most ? ".cut-high" : ""}`, row.low, row.high),
  );
}

export function bars(rows) {
  const range = rangeOf(rows, INTERVAL_ROOM);
  return make("div.bars", rows.map((row) => make(
    row.href ? "a.bar-row" : "div.bar-row",
    { href: row.href, title: row.title },
    make("span.label", { dir: "auto" }, row.rich ?? row.label),
    track(row, range),
    make("span.value", row.text),
  )));
}

const linesOf = (row) => wrapped(row.heading ?? row.label, LINE.characters, 2);

function drawBars(rows, palette, axis) {
  const y = rows.map((_, place) => place);
  const beyond = (end, sign) => rows.map((row) => sign * ((row[end] ?? row.value) - row.value));
  const labels = rows.map((row) => (row.heading ? `<b>${linesOf(row).join("<br>")}</b>` : linesOf(row).join("<br>")));
  const bar = { type: "bar", orientation: "h", y };
  const side = { range: [rows.length - 0.5, -0.5], tickvals: y, showgrid: false, ticklabelstandoff: 6, tickfont: { size: 12 } };
  return {
    traces: [
      { ...bar, x: rows.map((row) => row.total ?? null), marker: { color: palette.rest } },
      {
        ...bar,
        x: rows.map((row) => row.value ?? null),
        marker: { color: rows.map((row) => (row.isFaint ? palette.rest : palette.accent)) },
        error_x: { visible: rows.some((row) => row.high > row.low), array: beyond("high", 1), arrayminus: beyond("low", -1), color: palette.ink, thickness: 1, width: 0 },
      },
      { yaxis: "y2", x: [], y: [] }, // plotly draws an axis only if a trace uses it
    ],
    barmode: "overlay",
    xaxis: { range: rangeOf(rows, Infinity), zeroline: true, zerolinecolor: palette.quiet, ...axis },
    yaxis: { ...side, ticktext: labels },
    yaxis2: { ...side, ticktext: rows.map((row) => plain(row.text ?? "")), overlaying: "y", side: "right", automargin: true, zeroline: false },
  };
}

// A chart for `figure`. `rows()` gives them as they are when it is saved, and `axis` is plotly's.
export function barChart({ rows, axis, title, ...rest }) {
  const saved = () => rows().slice(0, SAVED_ROWS);
  return {
    ...rest,
    title: () => (rows().length > SAVED_ROWS ? `First ${SAVED_ROWS}: ${title()}` : title()),
    get height() {
      return 70 + saved().length * (5 + LINE.height * greatest([1, ...saved().map((row) => linesOf(row).length)]));
    },
    draw: (palette) => drawBars(saved(), palette, axis),
  };
}
