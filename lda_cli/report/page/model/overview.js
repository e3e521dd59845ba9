// The opening view: every topic by name, size and stability, in families of like ones.

import { barChart, track } from "../common/bars.js";
import { data } from "../common/data.js";
import { card, glossary, make, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { fixed, percent, plural, sum } from "../common/format.js";
import { href } from "./address.js";
import { topicRow } from "./labels.js";
import { namesButton } from "./names.js";
import { FLAGS, bySize, filterName, filters, flagged, hasStability, labelOf, largestShare, nameOf, topWords, topics } from "./topics.js";

const isGrouped = data.families.length > 1;

function familiesWith(flag) {
  const wanted = new Set(flagged(flag));
  return data.families
    .map(({ title, topics: places }) => ({ title: title.replaceAll(" ", ", "), members: places.map((place) => topics[place]) }))
    .map(({ title, members }) => ({ title, members: members.filter((topic) => wanted.has(topic)).sort(bySize) }))
    .filter(({ members }) => members.length);
}

function chartOf(families) {
  const row = (topic) => ({
    label: labelOf(topic),
    value: topic.share,
    text: percent(topic.share) + (hasStability ? `, stability ${fixed(topic.stability)}` : ""),
  });
  const record = (topic, group) => [topic.number, nameOf(topic), group, topic.share, topic.stability, topic.coherence, topic.flags.join(", "), topWords(topic, 10).join(" ")];
  return barChart({
    name: "topics",
    title: () => `Topics by size${isGrouped ? ", grouped by likeness" : ""}`,
    axis: { title: { text: "Share of the corpus" }, tickformat: ".1~%" },
    rows: () => families.flatMap(({ title, members }) => [...(isGrouped ? [{ heading: title }] : []), ...members.map(row)]),
    table: () => [
      ["topic", "name", "group", "share", "stability", "coherence", "flags", "words"],
      ...families.flatMap(({ title, members }) => members.map((topic) => record(topic, title))),
    ],
  });
}

function family({ title, members }) {
  const figures = (topic) => [
    [percent(topic.share), track({ value: topic.share }, [0, largestShare])],
    ...(hasStability ? [fixed(topic.stability)] : []),
  ];
  const heading = isGrouped ? [make("bdi", title), make("span.quiet", ` · ${percent(sum(members.map((topic) => topic.share)))}`)] : "Topic";
  return make(
    "section.family",
    make("div.heading", make("h3", heading), make("span.value", "share"), hasStability && make("span.value", "stability")),
    members.map((topic) => topicRow(topic, figures(topic))),
  );
}

function filtering(flag) {
  const choice = (name, place) => make("a.chip", { id: `flag-${place}`, href: href({ flag: name }), "aria-current": String(name === flag) }, filterName(name));
  return [
    filters.length > 0 && make("nav.row.controls", { "aria-label": "Topics to list" }, make("span.quiet", "Show"), ["", ...filters].map(choice)),
    FLAGS.has(flag) && make("p.notice", make("strong", `${flag}: `), FLAGS.get(flag)),
  ];
}

function introduction() {
  return make(
    "p.prose",
    `A program sorted the words of these ${data.unit}s into topics: sets of words that tend to turn up together. `,
    "A topic's share is how much of the text belongs to it. ",
    hasStability && "Its stability, from 0 to 1, is how well another run would find it again. ",
    isGrouped && "Topics with like words stand together. ",
    make("span.controls", "Choose one to read it."),
  );
}

export function overview({ flag }) {
  const families = familiesWith(flag);
  return [
    card(
      "The corpus in topics",
      introduction(),
      filtering(flag),
      figure(chartOf(families), make(isGrouped ? "div.families" : "div", families.map(family))),
      data.discarded.length > 0 && note(`Left out: ${plural(data.discarded.length, "discarded topic")}. So the shares add up to less than 100%.`),
      make("p.quiet.small.controls", "A topic without a name goes by its three most telling words. Open it to name it. ", namesButton()),
    ),
    glossary(),
  ];
}
