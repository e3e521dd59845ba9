// The view of one topic.

import { data } from "../common/data.js";
import { card, joined, make, note } from "../common/dom.js";
import { fixed, percent, plural, whole } from "../common/format.js";
import { href, topicHref } from "./address.js";
import { topicEffects } from "./effects.js";
import { nameTag, topicLink, topicRow } from "./labels.js";
import { nameField } from "./names.js";
import { passagesCard } from "./passages.js";
import { listed } from "./sidebar.js";
import { FLAGS, isUsed, topics } from "./topics.js";
import { trendCard } from "./trend.js";
import { wordsCard } from "./words.js";

const FEW_GROUPS = 12; // a longer list would push the documents out of sight

function facts(topic) {
  const fact = (term, value, meaning) => make("div", make("dt", term), make("dd", make("strong", value), make("span.quiet.small", meaning)));
  const holders = topic.holders === null ? `over ${whole(data.limits.holders)}` : whole(topic.holders);
  const mean = topic.members.length > 1 ? " (the mean of its parts)" : "";
  return make(
    "dl.facts",
    fact("Share", percent(topic.share), "of the corpus"),
    topic.stability !== null && fact("Stability", fixed(topic.stability), `how well another run would find it, from 0 to 1${mean}`),
    isUsed(topic) && [
      fact("Coherence", fixed(topic.coherence), `how its top words go together; 0 is chance${mean}`),
      fact("Spread", holders, `${topic.holders === 1 ? "document holds" : "documents hold"} half of its tokens`),
    ],
    topic.drift !== null && fact("Drift", fixed(topic.drift, 3), "since the model that this one started from; 0 is unchanged"),
  );
}

function warnings(topic) {
  const twin = () => [" That is ", topicLink(topics[topic.nearest[0][0]]), `, with a likeness of ${fixed(topic.nearest[0][1])}.`];
  return topic.flags.map((flag) => make("p.notice", make("strong", `${flag}: `), FLAGS.get(flag), flag === "twin" && twin()));
}

function guidance(topic) {
  const seeds = joined(topic.seeds.map((word) => make("bdi", word)), ", ");
  const origin = seeds.length ? ["Seed words: ", seeds, topic.moreSeeds > 0 && ` and ${plural(topic.moreSeeds, "other")}`, "."] : "This topic stands for a label.";
  return topic.isGuided && [
    make("p.seeds", origin),
    note("A guided topic is steered to the same place in every run. So its stability does not say how well it fits: read its words."),
  ];
}

function nearestCard(topic) {
  const rows = topic.nearest.map(([other, cosine]) => topicRow(topics[other], [fixed(cosine)]));
  const onMap = make("a.controls", { href: href({ view: "map", topic }) }, "See it on the map.");
  return rows.length > 0 && card("Nearest topics", note("By likeness of words, from 0 to 1. ", onMap), make("div.nearest", rows));
}

// On a narrow screen, where the list of topics is not shown.
function neighbours({ topic, flag }) {
  const list = listed(flag);
  const link = (other, text) => (other ? make("a", { href: topicHref(other) }, text) : make("span"));
  const place = list.indexOf(topic);
  return make("nav.neighbours", { "aria-label": "Other topics" }, link(list[place - 1], "← Previous"), link(list[place + 1], "Next →"));
}

// `passages` are the options of `passagesCard`.
export function topicCards(topic, passages) {
  const title = [`Topic ${topic.members.join(" + ")}: `, nameTag(topic)];
  const trend = data.trend && trendCard(topic);
  const isShort = data.trend?.places.length > 0 || data.trend?.cells.length <= FEW_GROUPS;
  return [
    card(title, facts(topic), warnings(topic), guidance(topic), nameField(topic)),
    isUsed(topic) && [
      make("div.halves", wordsCard(topic), nearestCard(topic)),
      isShort && trend,
      passagesCard(topic, passages),
      !isShort && trend,
      data.effects && topicEffects(topic),
    ],
  ];
}

export const topicView = (address) => [neighbours(address), topicCards(address.topic)];
