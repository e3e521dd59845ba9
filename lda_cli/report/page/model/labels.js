// How a topic is shown wherever it is mentioned.

import { make } from "../common/dom.js";
import { topicHref } from "./address.js";
import { FLAGS, nameOf, topWords } from "./topics.js";

// names.js finds these again when the name changes.
export const nameTag = (topic) => make("bdi.name", { "data-name-of": topic.place }, nameOf(topic));

const badge = (topic) => make("span.number", topic.number);

export const topicLabel = (topic) => [badge(topic), " ", nameTag(topic)];

export const topicLink = (topic) => make("a.mention", { href: topicHref(topic) }, topicLabel(topic));

export const flagTags = (topic) => topic.flags.map((flag) => [" ", make("span.flag", { title: FLAGS.get(flag) }, flag)]);

// Its top words, without those that already stand in for its name.
export function moreWords(topic, n) {
  const named = topic.name ? [] : topic.defaultName.split(" ");
  return make("bdi.more-words", topWords(topic, n + named.length).filter((word) => !named.includes(word)).slice(0, n).join(" "));
}

// A line of a list. Each of `figures` gets a column.
export function topicRow(topic, figures, { words = 5, href = topicHref(topic) } = {}) {
  return make(
    "a.topic",
    { href, "data-topic": topic.number },
    badge(topic),
    make("span.about", nameTag(topic), flagTags(topic), " ", words > 0 && moreWords(topic, words)),
    figures.map((figure) => make("span.value", figure)),
  );
}
