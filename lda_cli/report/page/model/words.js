// A topic's words, with a slider from the distinctive to the frequent.

import { barChart, bars } from "../common/bars.js";
import { card, fill, make, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { percent, plural, whole } from "../common/format.js";
import { href } from "./address.js";
import { titleOf } from "./topics.js";

let relevance = 0.6; // the slider stays where it is from one topic to the next

const shown = (topic) => topic.orders[Math.round(relevance * (topic.orders.length - 1))].map((place) => topic.words[place]);

function row(topic, [word, uses, total]) {
  return {
    label: word,
    rich: topic.seeds.includes(word) ? [word, " ", make("span.seed", "seed")] : word,
    value: uses,
    total,
    text: `${uses < 0.5 ? "<1" : whole(uses)} of ${whole(total)}`,
    title: `This topic has ${percent(Math.min(1, uses / total))} of its ${plural(total, "use")}. Find it in other topics.`,
    href: href({ view: "search", find: word }),
  };
}

export function wordsCard(topic) {
  if (!topic.words.length) return card("Words", note("They are all rare, and were left out with the text."));
  const rows = () => shown(topic).map((entry) => row(topic, entry));
  const chart = barChart({
    name: `topic ${topic.number} words`,
    title: () => titleOf(topic),
    axis: { title: { text: "Uses in this topic (dark) and in the whole corpus (pale)" } },
    rows,
    table: () => [["word", "uses_in_topic", "uses_in_corpus", "probability"], ...shown(topic)],
  });
  const holder = make("div.words", bars(rows()));

  function oninput(event) {
    relevance = Number(event.target.value);
    fill(holder, bars(rows()));
  }

  const slider = make("input", { id: "relevance", type: "range", min: 0, max: 1, step: 0.1, value: relevance, "aria-label": "From distinctive to frequent words", oninput });
  const legend = note("Uses ", make("span.key"), "in this topic, of those ", make("span.key.faint"), "in the whole corpus.");
  return card("Words", make("div.slider.controls", "distinctive", slider, "frequent"), figure(chart, holder, legend));
}
