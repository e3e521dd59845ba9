// The page of `lda select`: a curve for each measure, and their table.

import { data } from "./common/data.js";
import { byId, card, fill, glossary, make, note, table } from "./common/dom.js";
import { figure } from "./common/figure.js";
import { fixed } from "./common/format.js";
import { drawPlots, plot, redrawOnResize } from "./common/plot.js";
import { printable } from "./common/printing.js";
import { watchTheme } from "./common/theme.js";

const MEASURES = [
  { name: "perplexity", title: "Perplexity", digits: 1, meaning: "How hard unseen text is to predict. Lower is better. Any bars show the standard deviation between runs." },
  { name: "coherence", title: "Coherence", digits: 3, meaning: "How well top words go together. Higher is better." },
  { name: "stability", title: "Stability", digits: 3, meaning: "How well two runs agree, beyond word frequencies and chance. Higher is better." },
].filter(({ name }) => data.rows.some((row) => row[name] !== null));
const models = [...new Set(data.rows.map((row) => row.model))];

function curve(model, measure, colour) {
  const rows = data.rows.filter((row) => row.model === model);
  return {
    name: model,
    mode: "lines+markers",
    line: { color: colour },
    x: rows.map((row) => row.topics),
    y: rows.map((row) => row[measure]),
    error_y: { visible: measure === "perplexity", array: rows.map((row) => row.perplexity_sd ?? 0), thickness: 1 },
    marker: { size: rows.map((row) => (row.recommended ? 16 : 7)), symbol: rows.map((row) => (row.recommended ? "star" : "circle")) },
  };
}

function measureCard({ name, title, meaning }) {
  const chart = {
    name,
    height: 260,
    title: () => `${title} by the number of topics`,
    table: () => [Object.keys(data.rows[0]), ...data.rows.map(Object.values)],
    draw: (palette) => ({
      traces: models.map((model, place) => curve(model, name, palette.series[place])),
      showlegend: models.length > 1,
      xaxis: { type: "log", title: { text: "Topics" }, tickvals: data.rows.map((row) => row.topics) },
      yaxis: { title: { text: title } },
    }),
  };
  return card(title, note(meaning), figure(chart, plot(chart)));
}

function results() {
  const rows = data.rows.map((row) => [
    row.recommended ? make("strong", `${row.model} ★`) : row.model,
    row.topics,
    ...MEASURES.map(({ name, digits }) => fixed(row[name], digits)),
  ]);
  return card("Results", note(`★ is recommended. The best unigram, which has no topics, has a perplexity of ${fixed(data.unigramPerplexity, 1)}.`), table(["Model", "Topics", ...MEASURES.map(({ title }) => title)], rows));
}

const contents = () => [results(), make("div.thirds", MEASURES.map(measureCard)), glossary()];

fill(byId("view"), contents());
watchTheme(() => drawPlots(byId("view")));
redrawOnResize(byId("view"));
printable(contents);
