// The documents that best show a topic. Each opens to its whole text, with its words coloured by topic.

import { data } from "../common/data.js";
import { card, disclosure, joined, make, note } from "../common/dom.js";
import { percent, plural, sum, whole } from "../common/format.js";
import { topicLink } from "./labels.js";
import { titleOf, topics } from "./topics.js";

const { documents, characters: size } = data.passages;
const PREVIEW_CHARACTERS = 300;
const OWN = 0; // in a document's mix
const OTHER = -1;

const leftOpen = new Set(); // they are found open again on the way back

const colourOf = (place) => (place === OTHER ? "other" : `mix-${place}`);

// `marks` has three numbers for each run of words: characters skipped, its own characters, and its place in the mix.
function markedText(letters, { marks, mix }, isMarked) {
  const parts = [];
  let done = 0;
  for (let i = 0, end = 0; i < marks.length && end < letters.length; i += 3) {
    const [skipped, length, place] = marks.slice(i, i + 3);
    const start = end + skipped;
    end = start + length;
    if (!isMarked(place) || start >= letters.length) continue;
    const title = place === OTHER ? "Another topic" : titleOf(topics[mix[place][0]]);
    parts.push(letters.slice(done, start).join(""), make(`mark.${colourOf(place)}`, { title }, letters.slice(start, end).join("")));
    done = end;
  }
  return [parts, letters.slice(done).join("")];
}

function preview(entry) {
  const letters = [...entry.text];
  const space = letters.lastIndexOf(" ", PREVIEW_CHARACTERS);
  const end = letters.length <= PREVIEW_CHARACTERS ? letters.length : space > PREVIEW_CHARACTERS / 2 ? space : PREVIEW_CHARACTERS;
  return make("span.text.preview", { dir: "auto" }, markedText(letters.slice(0, end), entry, (place) => place === OWN), end < letters.length && "…");
}

function mixOf({ mix }) {
  const parts = mix.map(([topic, share], place) => ({ share, colour: colourOf(place), label: topicLink(topics[topic]) }));
  const rest = 1 - sum(parts.map(({ share }) => share));
  if (rest >= 0.005) parts.push({ share: rest, colour: colourOf(OTHER), label: "other topics" });
  return [
    make("div.mix", parts.map(({ share, colour }) => make(`span.${colour}`, { style: `flex: ${share}` }))),
    make("ul.legend.small", parts.map(({ share, colour, label }) => make("li", make(`mark.${colour}`, percent(share)), " ", label))),
  ];
}

function opened(entry) {
  return make(
    "div.opened",
    mixOf(entry),
    "text" in entry && make("p.text", { dir: "auto" }, markedText([...entry.text], entry, () => true)),
    entry.isCut && note(`Cut short at ${whole(size)} characters. The mix is that of the whole ${data.unit}.`),
  );
}

function passage(entry, isOpen) {
  const source = [["id", entry.id], ...entry.details].map(([column, value]) => make("span", make("span.quiet", `${column}: `), make("bdi", value)));
  const evidence = make("span.quiet", `${percent(entry.mix[OWN][1])} this topic, in ${plural(entry.tokens, "token")}`);
  const summary = [make("span.small.source", joined([...source, evidence], " · ")), "text" in entry && preview(entry)];
  const details = disclosure("details.passage", summary, () => opened(entry), isOpen || leftOpen.has(entry));
  if (!isOpen) details.addEventListener("toggle", () => (details.open ? leftOpen.add(entry) : leftOpen.delete(entry)));
  return details;
}

export function passagesCard(topic, { most = Infinity, areOpen = false } = {}) {
  const guide = size
    ? [`Copies are left out. Coloured words most likely came from the topic, and plain ones ${areOpen ? "are not in the model" : "from others or from none"}. `, make("span.controls", `Open one for its mix of topics, and its text up to ${whole(size)} characters.`)]
    : ["This page was made without their text. ", make("span.controls", "Open one for its mix of topics.")];
  return card(`Strongest ${data.unit}s`, note("Those with the most evidence: a large share of the topic, and enough words to show it. ", guide), documents[topic.place].slice(0, most).map((entry) => passage(entry, areOpen)));
}
