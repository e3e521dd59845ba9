// Naming topics in the page. The page cannot write to the model, so the names leave as a names.tsv.

import { data } from "../common/data.js";
import { byId, fill, make } from "../common/dom.js";
import { delimited, download } from "../common/download.js";
import { plural } from "../common/format.js";
import { keep, recall } from "../common/storage.js";
import { nameOf, titleOf, topics } from "./topics.js";

const DISCARDED = "-";
const written = data.topics.map((topic) => topic.name);
// Edits belong to this model with these names. A page that was written later starts afresh.
const KEY = `names ${JSON.stringify([data.checksum, written, data.discarded])}`;

const edited = () => topics.filter((topic) => topic.name !== written[topic.place]);

function downloadNames() {
  const named = topics.filter((topic) => topic.name).flatMap((topic) => topic.members.map((member) => [member, topic.name]));
  const rows = [...named, ...data.discarded.map((number) => [number, DISCARDED])].sort(([a], [b]) => a - b);
  download("names.tsv", delimited([["topic", "name"], ...rows], "\t"), "text/tab-separated-values");
}

export const namesButton = () => make("button", { onclick: downloadNames }, "Download names.tsv");

function announce(isKept) {
  const count = edited().length;
  const where = isKept ? "in this browser only" : "until you close this page";
  const advice = ` changed, ${where}. To keep and share the change, put names.tsv in the model's folder. `;
  fill(byId("renamed"), plural(count, "name"), advice, namesButton()).hidden = !count;
}

function consequence(topic) {
  if (topic.name === DISCARDED) return "The next report will leave this topic out.";
  const twin = topics.find((other) => other !== topic && topic.name && other.name.toLowerCase() === topic.name.toLowerCase());
  return twin ? `Topic ${twin.number} has this name too, so the next report will count them as one.` : "";
}

function rename(topic, text) {
  topic.name = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  for (const tag of document.querySelectorAll(`[data-name-of="${topic.place}"]`)) tag.textContent = nameOf(topic);
  document.title = `${titleOf(topic)} · ${data.title}`;
  announce(keep(KEY, edited().map(({ place, name }) => [place, name])));
}

export function nameField(topic) {
  const status = make("span.quiet.small", { role: "status" }, consequence(topic));

  function oninput(event) {
    rename(topic, event.target.value);
    status.textContent = consequence(topic);
  }

  const field = make("input", { id: "name", value: topic.name, placeholder: "Your name for this topic", maxlength: data.limits.name, dir: "auto", autocomplete: "off", oninput });
  return make("div.row.controls.naming", make("label", { for: "name" }, "Name"), field, namesButton(), status);
}

export function restoreNames() {
  for (const [place, name] of recall(KEY) ?? []) topics[place].name = name;
  announce(true);
}
