// What is printed is built afresh, in the colours and width of paper. It need not be what is on the screen.

import { byId, fill } from "./dom.js";
import { drawPlots } from "./plot.js";

const WIDTH = 660; // fits both A4 and Letter

export function printable(contents) {
  const printout = byId("printout");
  let isPrinting = false;

  function show(children) {
    fill(printout, children);
    drawPlots(printout, WIDTH);
  }

  addEventListener("beforeprint", () => {
    isPrinting = true;
    show(contents());
  });
  addEventListener("afterprint", () => {
    isPrinting = false;
    show([]);
  });
  // Some previews and converters only switch the medium. Chromium also switches it to and fro while it prints.
  matchMedia("print").addEventListener("change", (event) => isPrinting || show(event.matches ? contents() : []));
  byId("print").addEventListener("click", () => print());
}
