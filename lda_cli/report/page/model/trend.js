// A topic's share in groups of documents: a line over time or a quantity, and otherwise ranked bars.

import { INTERVAL_ROOM, barChart, bars } from "../common/bars.js";
import { data } from "../common/data.js";
import { card, disclosure, fill, make, note, table } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { clipped, greatest, percent, plural, whole } from "../common/format.js";
import { plain, plot, translucent } from "../common/plot.js";
import { nameOf } from "./topics.js";

const { trend } = data;
const FIRST_ROWS = 60;
const FEW_DOCUMENTS = 10;
const NAMED_TICKS = 8; // with no more points than this, each has a tick
const AXIS = { title: { text: "Mean share" }, tickformat: ".1~%" };

function cellsOf({ place }) {
  return trend.cells.map((groups, cell) => {
    const names = groups.map((group, column) => trend.names[column][group]);
    const [share, low, high] = [trend.share, trend.low, trend.high].map((figures) => figures[place][cell]);
    return { groups, names, label: names.join(" · "), documents: trend.documents[cell], clusters: trend.clusters[cell], share, low, high };
  });
}

const highest = (cells, key) => cells.reduce((best, cell) => (cell[key] > best[key] ? cell : best));

const markSingleCluster = (cell) => (trend.cluster && cell.clusters === 1 ? ", 1 cluster" : "");

function peak(cells) {
  const described = (cell) => [make("strong", make("bdi", cell.label)), ` (${percent(cell.share)}, from ${plural(cell.documents, data.unit)})`];
  const top = highest(cells, "share");
  const surest = highest(cells, "low");
  if (cells.length === 1) return make("p.peak", "There is only one group: ", described(top), ".");
  const safer = surest !== top && [" Allowing for that, it is highest in ", described(surest), "."];
  return make("p.peak", "Highest in ", described(top), ".", top.documents < FEW_DOCUMENTS && [" That rests on little text.", safer]);
}

function lineTraces(cells, name, colour) {
  const x = cells.map((cell) => trend.places[cell.groups[0]]);
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip", showlegend: false, legendgroup: name };
  return [
    { ...edge, y: cells.map((cell) => cell.low) },
    { ...edge, y: cells.map((cell) => cell.high), fill: "tonexty", fillcolor: translucent(colour, 0.15) },
    {
      x,
      y: cells.map((cell) => cell.share),
      name,
      legendgroup: name,
      mode: x.length > 40 ? "lines" : "lines+markers",
      line: { color: colour, width: 1.5 },
      hoverinfo: "text",
      hovertext: cells.map((cell) => `${plain(cell.label)}: ${percent(cell.share)} (${plural(cell.documents, data.unit)}${markSingleCluster(cell)})`),
    },
  ];
}

function drawLines(cells, palette) {
  const lines = trend.names[1] ?? [""];
  const traces = lines.flatMap((name, line) => {
    const own = cells.filter((cell) => (cell.groups[1] ?? 0) === line);
    return lineTraces(own, plain(clipped(name, 30)), palette.series[line]);
  });
  const top = Math.min(greatest(cells.map((cell) => cell.high)), INTERVAL_ROOM * highest(cells, "share").share) || 1;
  const named = trend.places.length <= NAMED_TICKS && { tickvals: trend.places, ticktext: trend.names[0].map(plain) };
  const scale = trend.axis === "date" ? { type: "date" } : { type: "linear", tickformat: "~f" };
  return {
    traces,
    showlegend: lines.length > 1,
    xaxis: { title: { text: plain(trend.titles[0]) }, ...scale, ...named },
    yaxis: { ...AXIS, range: [0, 1.05 * top] },
  };
}

function lineFigure(cells, described) {
  const legend = 22 * (trend.names[1]?.length ?? 0); // on a phone, each line's name can take a row
  const chart = { ...described, height: 280 + legend, draw: (palette) => drawLines(cells, palette) };
  return figure(chart, plot(chart));
}

function barFigure(cells, described) {
  const ordered = trend.axis === "unordered" ? [...cells].sort((a, b) => b.share - a.share) : cells;
  const rows = ordered.map((cell) => ({ label: cell.label, value: cell.share, low: cell.low, high: cell.high, text: `${percent(cell.share)}, n = ${whole(cell.documents)}${markSingleCluster(cell)}` }));
  const holder = make("div.groups", bars(rows.slice(0, FIRST_ROWS)));
  if (rows.length > FIRST_ROWS) {
    const all = make("button.controls", { onclick: () => fill(holder, bars(rows)).focus({ preventScroll: true }) }, "Show all");
    holder.tabIndex = -1;
    holder.append(note(`These are the first ${FIRST_ROWS} of ${whole(rows.length)}. `, all));
  }
  return figure(barChart({ ...described, axis: AXIS, rows: () => rows }), holder);
}

export function trendCard(topic) {
  const cells = cellsOf(topic);
  const by = trend.titles.join(" and ");
  const described = {
    name: `topic ${topic.number} by ${trend.columns.join(" ")}`,
    title: () => `Share of “${nameOf(topic)}” by ${by}, with 95% intervals`,
    table: () => [
      [...trend.columns, trend.units, "share", "low", "high", "clusters"],
      ...cells.map((cell) => [...cell.names, cell.documents, cell.share, cell.low, cell.high, cell.clusters]),
    ],
  };
  const rows = () => cells.map((cell) => [...cell.names, whole(cell.documents), percent(cell.share), `${percent(cell.low)} to ${percent(cell.high)}`, whole(cell.clusters)]);
  const leftOut = trend.leftOut > 0 && ` Left out: ${plural(trend.leftOut, data.unit)} with no ${trend.columns.join(" or no ")}.`;
  const isLine = trend.places.length > 0;
  return card(
    `Share by ${by}`,
    peak(cells),
    note(`The topic's mean share of a ${data.unit}, with its 95% interval${isLine ? "" : `. n counts the ${trend.units}`}.`, leftOut, ...trend.notes.map((text) => ` ${text}`)),
    (isLine ? lineFigure : barFigure)(cells, described),
    disclosure("details.controls", "Show as a table", () => table([...trend.columns, trend.units, "share", "95% interval", "clusters"], rows())),
  );
}
