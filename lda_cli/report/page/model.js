// The page of `lda report`: it shows the view that the address names. Each view is a function that returns elements.

import { data } from "./common/data.js";
import { byId, fill, make } from "./common/dom.js";
import { drawPlots, redrawOnResize } from "./common/plot.js";
import { printable } from "./common/printing.js";
import { watchTheme } from "./common/theme.js";
import { here, href, watchAddress } from "./model/address.js";
import { checksView } from "./model/checks.js";
import { effectsView } from "./model/effects.js";
import { mapView } from "./model/map.js";
import { methodsView } from "./model/methods.js";
import { restoreNames } from "./model/names.js";
import { overview } from "./model/overview.js";
import { leave } from "./model/position.js";
import { printout } from "./model/printout.js";
import { searchView, watchSearchBox } from "./model/search.js";
import { showSidebar } from "./model/sidebar.js";
import { topicView } from "./model/topic.js";
import { largest, titleOf } from "./model/topics.js";

const VIEWS = { overview, topic: topicView, map: mapView, effects: effectsView, checks: checksView, methods: methodsView, search: searchView };
const TABS = { overview: "Overview", topic: "Topics", map: "Map", ...(data.effects && { effects: "Effects" }), checks: "Checks", methods: "Methods" };

const view = byId("view");

function showHeader(address) {
  const tab = ([name, text]) => {
    const topic = address.topic ?? (name === "topic" ? largest : null);
    return make("a", { id: `tab-${name}`, href: href({ view: name, topic }), "aria-current": name === address.view && "page" }, text);
  };
  fill(byId("tabs"), Object.entries(TABS).map(tab));
  if (byId("query").value !== address.find) byId("query").value = address.find;
  byId("print").textContent = address.view === "topic" ? "Print this topic" : "Print";
  document.title = `${address.view === "topic" ? titleOf(address.topic) : TABS[address.view] ?? "Search"} · ${data.title}`;
}

function absence({ missing }) {
  const reason = data.discarded.includes(Number(missing)) ? `Topic ${missing} was discarded.` : `This page has no topic ${missing}.`;
  return missing && make("p.notice", reason);
}

function show(address, before) {
  const arrive = before && leave(view, before, address);
  showHeader(address);
  showSidebar(address);
  fill(view, absence(address), VIEWS[address.view](address));
  drawPlots(view);
  arrive?.();
}

restoreNames();
watchTheme(() => drawPlots(view));
watchAddress(show);
watchSearchBox();
redrawOnResize(view);
printable(() => printout(here()));
byId("skip").addEventListener("click", () => view.focus());
