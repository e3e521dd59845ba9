// Reasons for doubt: the fit, flagged topics, the closest pairs, and drift.

import { data } from "../common/data.js";
import { card, joined, make, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { fixed, plural } from "../common/format.js";
import { plot, translucent } from "../common/plot.js";
import { href } from "./address.js";
import { moreWords, topicLink, topicRow } from "./labels.js";
import { FLAGS, bySize, flagged, hasDrift, topics } from "./topics.js";

const { fit } = data;
const NAMED = 12; // topics under each flag
const MOVED = 10;

function drawTrace(palette) {
  const label = { text: "← burn-in", font: { size: 11, color: palette.quiet }, x: fit.burnIn, xanchor: "left", yref: "paper", y: 0, showarrow: false };
  const burnIn = { type: "rect", yref: "paper", x0: 0, x1: fit.burnIn, y0: 0, y1: 1, layer: "below", fillcolor: translucent(palette.quiet, 0.12), line: { width: 0 } };
  return {
    traces: [{ x: fit.iterations, y: fit.perToken, mode: fit.perToken.length > 20 ? "lines" : "lines+markers", line: { color: palette.accent }, hoverinfo: "x+y" }],
    xaxis: { title: { text: "Iteration" }, rangemode: "tozero" },
    yaxis: { title: { text: "Log-likelihood per token" } },
    shapes: fit.burnIn ? [burnIn] : [],
    annotations: fit.burnIn ? [label] : [],
  };
}

export function fitCard() {
  const chart = {
    name: "fit",
    height: 240,
    title: () => "How well the model explained its text during fitting",
    table: () => [["iteration", "log_likelihood_per_token"], ...fit.iterations.map((iteration, row) => [iteration, fit.perToken[row]])],
    draw: drawTrace,
  };
  return card(
    "Fit",
    make(fit.converged ? "p.verdict" : "p.verdict.notice", fit.verdict),
    fit.iterations.length > 1 && [
      note("Fitting improves the model step by step. The line shows how well it explained the text, and goes flat once more steps would not help.", fit.burnIn > 0 && " The first steps, or burn-in, are not averaged into the result."),
      figure(chart, plot(chart)),
    ],
  );
}

function flagSection(flag) {
  const found = flagged(flag).sort(bySize);
  const more = found.length > NAMED && make("a", { href: href({ view: "overview", flag }) }, `and ${found.length - NAMED} more`);
  return found.length > 0 && [
    make("h3", `${flag}: ${plural(found.length, "topic")}`),
    make("p.quiet", FLAGS.get(flag)),
    make("p.mentions", joined([...found.slice(0, NAMED).map(topicLink), more], " ")),
  ];
}

function flagsCard() {
  const count = topics.length - flagged("none").length;
  const lead = count ? `${count} of ${plural(topics.length, "topic")} ${count === 1 ? "has" : "have"} a flag. It is a reason to read the topic with care.` : "No topic has a flag.";
  return card("Flagged topics", make("p", lead), [...FLAGS.keys()].map(flagSection));
}

function pairsCard() {
  const side = (place) => make("span", topicLink(topics[place]), " ", moreWords(topics[place], 5));
  const rows = data.pairs.map(([first, second, cosine]) => make("li.pair", side(first), side(second), make("span.value", fixed(cosine))));
  return rows.length > 0 && card("Closest pairs", note("By likeness of words, from 0 to 1. Give two topics the same name to count them as one."), make("ol.pairs", rows));
}

function driftCard() {
  const moved = [...topics].sort((a, b) => b.drift - a.drift).slice(0, MOVED);
  const rows = moved.map((topic) => topicRow(topic, [fixed(topic.drift, 3)]));
  return card("Drift since the model that this one started from", note("0 is unchanged and 1 is unrelated. These moved most."), make("div.moved", rows));
}

export const checksView = () => [flagsCard(), pairsCard(), hasDrift && driftCard(), fitCard()];
