// How shares differ with metadata: all terms for one topic, or all topics for one term.

import { barChart, bars } from "../common/bars.js";
import { data } from "../common/data.js";
import { card, make, menu, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { plural, points, whole } from "../common/format.js";
import { step, topicHref } from "./address.js";
import { topicLabel } from "./labels.js";
import { labelOf, nameOf, topics } from "./topics.js";

const { effects } = data;
const FIGURES = ["estimate", "low", "high", "p", "q"];
const SIDE_COUNTS = ["documents", "clusters", "baseline_documents", "baseline_clusters"];
const LEVEL = 0.05;

function effectOf(term, topic) {
  const figures = Object.fromEntries(FIGURES.map((name) => [name, term[name][topic.place]]));
  return { term, topic, ...figures, isClear: figures.q !== null && figures.q < LEVEL };
}

const comparison = (term) => `${term.name}, ${term.comparison}`;

function row({ estimate, low, high, q, isClear }, labels) {
  const interval = low !== null && { low: 100 * low, high: 100 * high };
  const chance = q === null ? "no interval" : q < 0.001 ? "q < 0.001" : `q = ${q.toFixed(q < 0.1 ? 3 : 2)}`;
  return { ...labels, value: 100 * estimate, ...interval, isFaint: !isClear, text: `${points(estimate)}, ${chance}` };
}

function effectsFigure(name, title, found, labelsOf) {
  const rows = () => found.map((effect) => row(effect, labelsOf(effect)));
  const chart = barChart({
    name,
    title: () => `${title()}. Dark bars have q < ${LEVEL}.`,
    axis: { title: { text: "Difference in share (points), with 95% interval" } },
    rows,
    table: () => [
      ["topic", "term", ...FIGURES, "topic_name", ...SIDE_COUNTS],
      ...found.map((effect) => [effect.topic.number, effect.term.name, ...FIGURES.map((column) => effect[column]), nameOf(effect.topic), ...SIDE_COUNTS.map((column) => effect.term[column])]),
    ],
  });
  return figure(chart, make("div.effects", bars(rows())));
}

function explanation() {
  return note(
    "Each bar is a difference in the topic's mean share of a document, in percentage points, with any other terms held fixed. The line is its 95% interval. ",
    `A coloured bar has q under ${LEVEL}: chance is an unlikely cause, even with every topic tested. It does not show what the cause is. `,
    effects.terms.some(({ q }) => q.every((value) => value === null)) && "A difference that depends on a single text or cluster has no interval. ",
    effects.compared,
  );
}

export function topicEffects(topic) {
  const found = effects.terms.map((term) => effectOf(term, topic)).filter(({ estimate }) => estimate !== null);
  const title = () => `Differences in the share of “${nameOf(topic)}”`;
  return found.length > 0 && card("Effects", explanation(), effectsFigure(`topic ${topic.number} effects`, title, found, ({ term }) => ({ label: comparison(term) })));
}

function describeSides(term) {
  const describeSide = (documents, clusters) => `${whole(documents)} in ${plural(clusters, "cluster")}`;
  return `Documents on each side: ${describeSide(term.documents, term.clusters)}, against ${describeSide(term.baseline_documents, term.baseline_clusters)}.`;
}

export function termEffects(term, chooser) {
  const found = topics.map((topic) => effectOf(term, topic)).filter(({ estimate }) => estimate !== null).sort((a, b) => b.estimate - a.estimate);
  const labelsOf = ({ topic }) => ({ label: labelOf(topic), rich: topicLabel(topic), href: topicHref(topic) });
  return card(
    `Effects of ${comparison(term)}`,
    chooser,
    make("p", `A clear difference in ${found.filter(({ isClear }) => isClear).length} of ${plural(found.length, "topic")}.`),
    make("p", describeSides(term)),
    explanation(),
    effectsFigure(`effects of ${term.name}`, () => `Effects of ${comparison(term)}`, found, labelsOf),
  );
}

export function effectsView({ term: wanted }) {
  const term = effects.terms.find(({ name }) => name === wanted) ?? effects.terms[0];
  const choices = effects.terms.map(({ name }) => [name, name]);
  const chooser = choices.length > 1 && make("label.row.controls", "Term", menu("term", "Term", choices, term.name, (name) => step({ term: name })));
  return termEffects(term, chooser);
}
