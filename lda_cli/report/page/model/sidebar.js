// The list of topics beside the one that is open.

import { byId, fill, make, menu } from "../common/dom.js";
import { fixed, percent } from "../common/format.js";
import { go, step } from "./address.js";
import { topicRow } from "./labels.js";
import { bySize, filterName, filters, flagged, hasDrift, hasStability, topics } from "./topics.js";

// A topic of a few documents, or of hardly any text, scores well for the wrong reasons.
const isDoubtful = (topic) => topic.flags.some((flag) => ["unused", "nearly unused", "few documents"].includes(flag));
const trusted = (figure) => (a, b) => isDoubtful(a) - isDoubtful(b) || (b[figure] ?? -1) - (a[figure] ?? -1);
const share = (topic) => percent(topic.share);

const ORDERS = {
  share: { text: "Largest first", compare: bySize, figure: share },
  number: { text: "By number", compare: (a, b) => a.number - b.number, figure: share },
  ...(hasStability && { stability: { text: "Most stable", compare: trusted("stability"), figure: (topic) => fixed(topic.stability) } }),
  coherence: { text: "Most coherent", compare: trusted("coherence"), figure: (topic) => fixed(topic.coherence) },
  ...(hasDrift && { drift: { text: "Moved most", compare: (a, b) => b.drift - a.drift, figure: (topic) => fixed(topic.drift) } }),
};

let order = "share";
let listedFlag = null;

export const listed = (flag) => flagged(flag).sort(ORDERS[order].compare);

function move(event) {
  const row = event.target.closest(".topic");
  const list = event.currentTarget;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling, Home: list.firstElementChild, End: list.lastElementChild }[event.key];
  if (!next) return;
  event.preventDefault();
  step({ view: "topic", topic: topics.find((topic) => topic.number === Number(next.dataset.topic)) });
  next.focus();
}

function build(flag) {
  function reorder(chosen) {
    order = chosen;
    listedFlag = null;
    step({});
  }

  const orders = Object.entries(ORDERS).map(([name, { text }]) => [name, text]);
  const flags = ["", ...filters].map((name) => [name, filterName(name)]);
  const rows = listed(flag).map((topic) => topicRow(topic, [ORDERS[order].figure(topic)]));
  fill(
    byId("sidebar"),
    make("div.row", menu("order", "Order of the topics", orders, order, reorder), filters.length > 0 && menu("flag", "Topics to list", flags, flag, (chosen) => go({ flag: chosen }))),
    make("div", { id: "topics", onkeydown: move }, rows),
  );
  listedFlag = flag;
}

export function showSidebar({ view, topic, flag }) {
  byId("sidebar").hidden = view !== "topic";
  if (view !== "topic") return;
  if (flag !== listedFlag) build(flag);
  const list = byId("topics");
  const current = list.querySelector(`[data-topic="${topic.number}"]`);
  for (const row of list.children) {
    row.setAttribute("aria-current", row === current);
    row.tabIndex = row === (current ?? list.firstElementChild) ? 0 : -1; // Tab passes the list in one step
  }
  // Not scrollIntoView, which would move the page too.
  const top = current?.offsetTop ?? list.scrollTop;
  if (top < list.scrollTop || top + current?.offsetHeight > list.scrollTop + list.clientHeight) list.scrollTop = top - list.clientHeight / 2;
}
