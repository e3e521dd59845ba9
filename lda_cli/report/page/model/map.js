// The view of the map: choosing a topic, zooming and panning. The map stays where it is when a topic is chosen.

import { byId, card, make, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { fixed, percent } from "../common/format.js";
import { drawPlot, plot } from "../common/plot.js";
import { go, href, step, topicHref } from "./address.js";
import { flagTags, nameTag, topicLink, topicRow } from "./labels.js";
import { search } from "./lexicon.js";
import { SPANS, WHOLE_MAP, drawMap, mapTable, rangesOf } from "./map_chart.js";
import { largest, topWords, topics } from "./topics.js";

const ZOOM_STEP = 1.6;
const MOST_ZOOM = 100;
const DIRECTIONS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

let frame = WHOLE_MAP;

function reframe(centre, zoom) {
  frame = zoom <= 1.001 ? WHOLE_MAP : { centre, zoom: Math.min(zoom, MOST_ZOOM) };
  drawPlot(byId("map-plot"));
}

const isInView = ({ point }) => rangesOf(frame).every(([low, high], axis) => point[axis] > low && point[axis] < high);

const zoomBy = (factor, chosen) => reframe(chosen && isInView(chosen) ? chosen.point : frame.centre, frame.zoom * factor);

// The nearest topic that way. Straying to the side counts double.
function towards(from, [right, up]) {
  const costs = topics.map(({ point }) => {
    const [x, y] = point.map((value, axis) => (value - from.point[axis]) / SPANS[axis]);
    const ahead = x * right + y * up;
    return ahead > 0 ? ahead + 2 * Math.abs(x * up - y * right) : Infinity;
  });
  const least = Math.min(...costs);
  return least === Infinity ? from : topics[costs.indexOf(least)];
}

function press(event, { topic, find }) {
  const actions = {
    "+": () => zoomBy(ZOOM_STEP, topic),
    "=": () => zoomBy(ZOOM_STEP, topic),
    "-": () => zoomBy(1 / ZOOM_STEP, topic),
    Enter: () => go({ view: "topic", topic: topic ?? largest }),
  };
  const move = () => step({ topic: topic ? towards(topic, DIRECTIONS[event.key]) : largest, find });
  const action = event.key in DIRECTIONS ? move : actions[event.key];
  if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
}

function listen(element, find) {
  element.on("plotly_click", ({ points }) => go({ topic: topics[points[0].pointNumber], find }));
  element.on("plotly_relayout", () => {
    const ranges = [element.layout.xaxis.range, element.layout.yaxis.range];
    reframe(ranges.map(([low, high]) => (low + high) / 2), SPANS[0] / (ranges[0][1] - ranges[0][0]));
  });
}

function summary({ topic, find }) {
  if (!topic) return card("No topic chosen", make("p.quiet", "Choose a circle to see its words."));
  const nearest = topic.nearest.map(([place, cosine]) => topicRow(topics[place], [fixed(cosine)], { words: 0, href: href({ topic: topics[place], find }) }));
  return card(
    [`Topic ${topic.number}: `, nameTag(topic)],
    make("p.quiet", `${percent(topic.share)} of the corpus`, flagTags(topic)),
    make("p", { dir: "auto" }, topWords(topic, 12).join(" ")),
    make("p", make("a", { href: topicHref(topic) }, "Open this topic")),
    nearest.length > 0 && [make("h3", "Nearest topics"), nearest],
  );
}

const KEY = "Topics with like words lie close together. A circle's area is the topic's share.";
const COLOURS = "Each group of like topics has a colour.";

const chartOf = (height, scene) => ({
  name: "map",
  title: () => `${KEY} ${COLOURS}`,
  height,
  table: mapTable,
  draw: (...sizes) => drawMap(scene(), ...sizes),
});

export function printedMap() {
  const chart = chartOf(600, () => ({ frame: WHOLE_MAP }));
  return card("Map", note(chart.title()), plot(chart));
}

export function mapView(address) {
  const { topic, find } = address;
  const found = find ? new Set(search(find).hits.map(({ place }) => topics[place])) : null;
  if (topic && !isInView(topic)) frame = { ...frame, centre: topic.point };
  const height = Math.round(Math.max(340, Math.min(innerHeight - 290, 1.1 * innerWidth)));
  const chart = { ...chartOf(height, () => ({ chosen: topic, found, frame })), config: { scrollZoom: true }, drawn: (element) => listen(element, find) };
  const keys = { id: "map-plot", tabindex: 0, role: "application", "aria-label": "Map. Arrows choose a topic, Enter opens it, and + and - zoom.", onkeydown: (event) => press(event, address) };
  const button = (id, text, onclick) => make("button", { id, onclick }, text);
  const zooming = make(
    "div.row.zooming",
    button("zoom-in", "Zoom in", () => zoomBy(ZOOM_STEP, topic)),
    button("zoom-out", "Zoom out", () => zoomBy(1 / ZOOM_STEP, topic)),
    button("zoom-none", "Whole map", () => reframe(null, 1)),
  );
  const colours = found ? ["Yellow marks those with “", make("bdi", find), "”."] : COLOURS;
  const guide = note(KEY, " ", colours, " Lines lead to the chosen topic's nearest. Zoom in for more names, and drag to move.");
  // On a phone the summary is out of sight, below the map.
  const shortcut = make("p.shortcut", topic ? ["Open ", topicLink(topic)] : "Tap a circle.");
  const saved = chartOf(height, () => ({ frame }));
  return make("div.beside", card("Map", zooming, shortcut, figure(saved, plot(chart, keys), guide)), make("div", { id: "chosen", role: "status" }, summary(address)));
}
