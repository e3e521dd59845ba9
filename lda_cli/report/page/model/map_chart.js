// Drawing the map. A *frame* is the part that is in view: its centre, and how far it is zoomed in.

import { data } from "../common/data.js";
import { clipped, greatest } from "../common/format.js";
import { plain } from "../common/plot.js";
import { bySize, labelOf, largestShare, nameOf, topics } from "./topics.js";

const PADDING = 1.14; // room for the labels of the outermost topics
const LETTER_WIDTH = 6.4;
const LINE_HEIGHT = 13;
const GOLDEN_ANGLE = 137.5; // keeps any number of hues apart

const bounds = [0, 1].map((axis) => [-greatest(topics.map(({ point }) => -point[axis])), greatest(topics.map(({ point }) => point[axis]))]);
const familyOf = new Map(data.families.flatMap((family, number) => family.topics.map((place) => [place, number])));

export const WHOLE_MAP = { centre: bounds.map(([low, high]) => (low + high) / 2), zoom: 1 };
export const SPANS = bounds.map(([low, high]) => PADDING * (high - low || 1));

export const rangesOf = ({ centre, zoom }) => centre.map((middle, axis) => [middle - SPANS[axis] / zoom / 2, middle + SPANS[axis] / zoom / 2]);

// As many labels as fit without overlapping. The first of `wanted` get theirs first, and a number will do for a name.
function labelsFor(wanted, ranges, width, height) {
  const boxes = [];
  const labels = new Map();
  for (const topic of wanted) {
    const [x, y] = ranges.map(([low, high], axis) => ((topic.point[axis] - low) / (high - low)) * [width, height][axis]);
    const name = clipped(topic.name || nameOf(topic).split(" ")[0], 16);
    for (const lines of [[String(topic.number), name], [String(topic.number)]]) {
      const box = { x, y, across: (LETTER_WIDTH * greatest(lines.map((line) => line.length))) / 2 + 1, down: (LINE_HEIGHT * lines.length) / 2 };
      const isInside = x >= box.across && x <= width - box.across && y >= 0 && y <= height;
      if (isInside && !boxes.some((other) => Math.abs(other.x - x) < other.across + box.across && Math.abs(other.y - y) < other.down + box.down)) {
        boxes.push(box);
        labels.set(topic, [`<b>${lines[0]}</b>`, ...lines.slice(1).map(plain)].join("<br>"));
        break;
      }
    }
  }
  return labels;
}

// There may be a `chosen` topic, and a set of `found` ones to pick out.
export function drawMap({ chosen, found, frame }, palette, width, height) {
  const ranges = rangesOf(frame);
  const first = [...(chosen ? [chosen] : []), ...(found ?? []), ...(chosen?.nearest ?? []).map(([other]) => topics[other])];
  const labels = labelsFor(new Set([...first, ...[...topics].sort(bySize)]), ranges, width, height);
  const links = (chosen?.nearest ?? []).flatMap(([other]) => [chosen.point, topics[other].point, [null, null]]);
  const scale = Math.min(80, (0.8 * Math.min(width, height) * Math.sqrt(frame.zoom)) / Math.sqrt(topics.length));
  const hue = (topic) => `hsl(${Math.round(215 + GOLDEN_ANGLE * familyOf.get(topic.place)) % 360}, 60%, 55%)`;
  const colour = (topic) => (found ? (found.has(topic) ? palette.found : palette.rest) : hue(topic));
  const [xaxis, yaxis] = ranges.map((range) => ({ range, visible: false, fixedrange: false }));
  return {
    traces: [
      { x: links.map(([x]) => x), y: links.map(([, y]) => y), mode: "lines", line: { color: palette.quiet, width: 1 }, hoverinfo: "skip" },
      {
        x: topics.map(({ point }) => point[0]),
        y: topics.map(({ point }) => point[1]),
        mode: "markers+text",
        text: topics.map((topic) => labels.get(topic) ?? ""),
        textfont: { size: 11, color: palette.ink },
        hoverinfo: "text",
        hovertext: topics.map((topic) => plain(labelOf(topic))),
        marker: {
          size: topics.map((topic) => 4 + scale * Math.sqrt(topic.share / largestShare)),
          color: topics.map(colour),
          opacity: topics.map((topic) => (topic === chosen ? 0.7 : 0.45)),
          line: { color: palette.ink, width: topics.map((topic) => (topic === chosen ? 3 : 0)) },
        },
      },
    ],
    xaxis,
    yaxis,
    margin: { l: 0, r: 0, t: 0, b: 0 },
    dragmode: frame.zoom > 1 && "pan", // otherwise a finger scrolls the page
  };
}

export const mapTable = () => [
  ["topic", "name", "x", "y", "share", "group"],
  ...topics.map((topic) => [topic.number, nameOf(topic), ...topic.point, topic.share, data.families[familyOf.get(topic.place)].title]),
];
