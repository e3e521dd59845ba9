// A chart with buttons that save it for a paper. Beyond what plot.js needs, the chart has a `name` for files,
// `title()`, and `table()`, which gives a header and rows. A saved chart is always in the colours of paper.

import { byId, make } from "./dom.js";
import { download, downloadCsv, fileName } from "./download.js";
import { plotly, plotlyFigure, wrapped } from "./plot.js";
import { paletteOf } from "./theme.js";

const WIDTH = 720; // a page's text, at about 110 pixels an inch
const TITLE_LINE = { characters: 80, height: 20 };
const AXIS_TITLE_MARGIN = 60;
const PNG_SCALE = 3;

async function saveImage(chart, format) {
  const palette = paletteOf(byId("printout"));
  const drawing = plotlyFigure(chart, palette, WIDTH, chart.height);
  const { margin, legend, xaxis, yaxis } = drawing.layout;
  const title = wrapped(chart.title(), TITLE_LINE.characters, 3);
  const above = TITLE_LINE.height * (title.length + 1);
  const height = chart.height + above;
  drawing.layout.title = { text: title.join("<br>"), font: { size: 15 }, x: 0.01, xanchor: "left", y: 1 - 22 / height, yanchor: "bottom" };
  Object.assign(legend, { orientation: "v", x: 1.02, y: 1, yanchor: "top" });
  margin.t += above;
  if (xaxis.title) {
    xaxis.title = { ...xaxis.title, standoff: 10 };
    margin.b = AXIS_TITLE_MARGIN;
  }
  if (yaxis.title) margin.l = AXIS_TITLE_MARGIN + 16;
  const scale = format === "png" ? PNG_SCALE : 1;
  const image = await plotly().toImage(drawing, { format, width: WIDTH, height, scale, imageDataOnly: true });
  const content = format === "png" ? Uint8Array.from(atob(image), (byte) => byte.charCodeAt(0)) : image;
  download(fileName(chart.name, format), content, format === "png" ? "image/png" : "image/svg+xml");
}

export function figure(chart, ...children) {
  const button = (text, onclick) => make("button", { onclick, "aria-label": `Save ${text}: ${chart.name}` }, text);
  const saving = make(
    "div.saving.controls",
    "Save as",
    button("SVG", () => saveImage(chart, "svg")),
    button("PNG", () => saveImage(chart, "png")),
    button("CSV", () => downloadCsv(chart.name, chart.table())),
  );
  return make("figure", { "data-name": chart.name }, children, saving);
}
