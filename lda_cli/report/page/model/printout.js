// What goes on paper: the topic that is open, or else the whole report.

import { data } from "../common/data.js";
import { make, note } from "../common/dom.js";
import { checksView, fitCard } from "./checks.js";
import { termEffects } from "./effects.js";
import { printedMap } from "./map.js";
import { methodsCard, methodsView } from "./methods.js";
import { overview } from "./overview.js";
import { topicCards } from "./topic.js";
import { bySize, flagged, isUsed, topics } from "./topics.js";

const MOST_TOPICS = 50;
const MOST_TERMS = 10;
const PASSAGES = 3;

function wholeReport(address) {
  const wanted = flagged(address.flag).filter(isUsed);
  const printed = wanted.sort(bySize).slice(0, MOST_TOPICS).sort((a, b) => a.number - b.number);
  const terms = data.effects?.terms ?? [];
  return [
    overview(address),
    topics.length > 2 && printedMap(),
    terms.slice(0, MOST_TERMS).map((term) => termEffects(term)),
    terms.length > MOST_TERMS && note(`These are the first ${MOST_TERMS} of ${terms.length} terms.`),
    checksView(),
    methodsView(),
    wanted.length > printed.length && note(`The ${MOST_TOPICS} largest topics follow. To print another, open it first.`),
    printed.map((topic) => make("div.sheet", topicCards(topic, { most: PASSAGES }))),
  ];
}

export function printout(address) {
  return address.view === "topic" ? [topicCards(address.topic, { areOpen: true }), fitCard(), methodsCard()] : wholeReport(address);
}
