// Drawing with plotly. A *chart* has a `height`, and `draw(palette, width, height)`, which gives traces and a layout.
// It may have a `config`, and `drawn(element)` to listen for events.

import { byId, make } from "./dom.js";
import { clipped } from "./format.js";
import { paletteOf } from "./theme.js";

const charts = new WeakMap();

// Starting plotly takes several times as long as the rest of the page, so it waits for the first chart.
export function plotly() {
  if (!window.Plotly) document.head.append(make("script", byId("charting").text));
  return window.Plotly;
}

// Plotly reads a few HTML tags in labels, so users' text is escaped for it. XML allows no control characters.
export const plain = (text) => String(text)
  .replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");

// Plotly does not wrap text. This gives lines of at most `width` characters, broken at spaces where there are any.
export function wrapped(text, width, mostLines) {
  const lines = clipped(text, mostLines * width).match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gsu")) ?? [""];
  return lines.map(plain);
}

export function translucent(hex, opacity) {
  const channels = [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
  return `rgba(${channels.join(", ")}, ${opacity})`;
}

export function plotlyFigure(chart, palette, width, height) {
  const { traces, xaxis, yaxis, ...layout } = chart.draw(palette, width, height);
  const axis = { automargin: true, fixedrange: true, gridcolor: palette.line, zeroline: false };
  return {
    data: traces,
    layout: {
      width,
      height,
      font: { family: "Arial, Helvetica, sans-serif", size: 13, color: palette.ink },
      paper_bgcolor: palette.card,
      plot_bgcolor: palette.card,
      margin: { l: 8, r: 16, t: 8, b: 8 },
      showlegend: false,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hovermode: "closest",
      dragmode: false,
      xaxis: { ...axis, ...xaxis },
      yaxis: { ...axis, ...yaxis },
      ...layout,
    },
  };
}

// A place for a chart, which `drawPlots` fills once it is in the page and has a width.
export function plot(chart, options = {}) {
  const element = make("div.plot", { role: "img", "aria-label": chart.title(), ...options });
  element.style.height = `${chart.height}px`;
  charts.set(element, chart);
  return element;
}

export function drawPlot(element, width = element.clientWidth) {
  const chart = charts.get(element);
  const isNew = !element.data;
  const config = { displayModeBar: false, doubleClick: false, ...chart.config };
  plotly().react(element, { ...plotlyFigure(chart, paletteOf(element), width, chart.height), config });
  if (isNew) chart.drawn?.(element);
}

export function drawPlots(root, width) {
  for (const element of root.querySelectorAll(".plot")) drawPlot(element, width);
}

export function redrawOnResize(root) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width && root.clientWidth) drawPlots(root);
    width = innerWidth;
  });
}
