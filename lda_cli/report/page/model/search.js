// The search box, and the view of what it found.

import { barChart, bars } from "../common/bars.js";
import { data } from "../common/data.js";
import { byId, card, joined, make, note } from "../common/dom.js";
import { figure } from "../common/figure.js";
import { plural, whole } from "../common/format.js";
import { go, here, href, step, topicHref } from "./address.js";
import { topicLabel } from "./labels.js";
import { search } from "./lexicon.js";
import { labelOf, nameOf, topics } from "./topics.js";

const LISTED_WORDS = 6;

const quoted = (word) => ["“", make("bdi", word), "”"];

function verdict({ known, absent, words, hits, needsAll, isComplete }) {
  if (!known.length) return "Not found as it is spelt.";
  const count = isComplete ? whole(hits.length) : words.length === 1 ? whole(words[0].nTopics) : `at least ${whole(hits.length)}`;
  const place = ` in ${count} of ${plural(topics.length, "topic")}.`;
  if (!needsAll && !absent.length) return `Found${place}`;
  return ["The model has no such phrase. ", joined(known.map(quoted), " and "), needsAll ? " are together" : " is", place];
}

function absence({ part, isTooCommon }) {
  const unlisted = data.index.rareWords > 0 && ` This page also leaves out the model's ${plural(data.index.rareWords, "rarest word")}.`;
  const stemmed = data.index.stems && "The model keeps one spelling for all the forms of a word, so look among the similar words. ";
  const reason = isTooCommon
    ? " was removed before fitting, as too common or too evenly spread to mark a topic."
    : [" is not among the model's words. ", stemmed, "It may be a stop word such as “the”, too rare, or not in the text.", unlisted];
  return make("p.quiet", quoted(part), reason);
}

function matched(words) {
  const listed = words.slice(0, LISTED_WORDS).map(({ word, total }) => [quoted(word), ` has ${plural(total, "use")}`]);
  const more = words.length > LISTED_WORDS && `, and ${plural(words.length - LISTED_WORDS, "rarer phrase")} matched too`;
  return words.length > 0 && make("p.quiet", "In the corpus, ", joined(listed, ", "), more, ".");
}

function hitsFigure(query, { words, hits, needsAll }) {
  const detail = (hit) => words.length > 1 && make("span.more-words", joined(hit.words.slice(0, LISTED_WORDS).map((found) => [make("bdi", found.word), ` ${whole(found.uses)}`]), ", "));
  const rows = () => hits.map((hit) => {
    const topic = topics[hit.place];
    return { label: labelOf(topic), rich: [topicLabel(topic), " ", detail(hit)], href: topicHref(topic), value: hit.score, text: plural(hit.score, "use") };
  });
  const chart = barChart({
    name: `uses of ${query}`,
    title: () => `Uses of “${query}” in each topic`,
    axis: { title: { text: needsAll ? "Uses of the word that the topic has least" : "Uses" } },
    rows,
    table: () => [["topic", "name", "word", "uses"], ...hits.flatMap(({ place, words: found }) => found.map((one) => [topics[place].number, nameOf(topics[place]), one.word, one.uses]))],
  });
  return figure(chart, make("div.hits", bars(rows())));
}

export function searchView({ find }) {
  if (!find.trim()) return card("Find a word", make("p", "Type a word or a phrase above, to see which topics use it."));
  const found = search(find);
  const offers = found.suggestions.map((word) => make("a.chip", { href: href({ find: word }) }, word));
  return card(
    ["Topics with ", quoted(find.trim())],
    make("p", { id: "found", role: "status" }, verdict(found)),
    found.absent.map(absence),
    matched(found.words),
    offers.length > 0 && make("p.row.offers", make("span.quiet", "Similar words"), offers),
    found.hits.length > 0 && [
      hitsFigure(found.known.join(" "), found),
      note(
        found.needsAll && "Each bar is for the word that the topic has least. ",
        !found.isComplete && `Topics with fewer than ${data.index.leastUses} uses of a word are not listed, except for its main one. `,
        "Uses are the model's estimates, rounded. ",
        make("a", { href: href({ view: "map", find }) }, "See these topics on the map."),
      ),
    ],
  );
}

function onkeydown(event) {
  if (event.key === "Enter") {
    const { hits, suggestions } = search(event.target.value);
    if (hits.length) go({ view: "topic", topic: topics[hits[0].place] });
    else if (suggestions.length) go({ view: "search", find: suggestions[0] });
  } else if (event.key === "ArrowDown") {
    event.preventDefault();
    (document.querySelector("#view .hits a") ?? document.querySelector("#view .offers a"))?.focus();
  }
}

export function watchSearchBox() {
  const box = byId("query");
  box.addEventListener("input", () => step({ view: "search", find: box.value }, { replace: here().view === "search" }));
  box.addEventListener("keydown", onkeydown);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input:not([type=range])")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
