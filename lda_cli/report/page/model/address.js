// The address says all that is shown, so that it can be pasted, and Back and Forward work:
//
//   #topic-9    #overview?flag=unstable    #topic-9/map    #topic-9/search?find=tariff    #effects?term=age

import { data } from "../common/data.js";
import { filters, topics } from "./topics.js";

const VIEWS = ["overview", "map", "search", "checks", "methods", ...(data.effects ? ["effects"] : [])];
const VISITED = "visited"; // as the state of an entry in the history
const PARAMETERS = ["flag", "find", "term"];

// `missing` is the number of a topic that was asked for and is not here. `isReturn` is true after Back or Forward.
export function here() {
  const [, number, view, query] = location.hash.match(/^#?(?:topic-(\d+)\/?)?([^?]*)\??(.*)/s);
  const parameters = new URLSearchParams(query);
  const topic = topics.find(({ members }) => members.includes(Number(number))) ?? null;
  return {
    hash: location.hash,
    isReturn: history.state === VISITED,
    topic,
    missing: topic ? null : number,
    view: VIEWS.includes(view) ? view : topic ? "topic" : "overview",
    flag: filters.includes(parameters.get("flag")) ? parameters.get("flag") : "",
    find: parameters.get("find") ?? "",
    term: parameters.get("term") ?? "",
  };
}

let current = null;

// The chosen topic and the filter are carried along, unless `changes` says otherwise.
export function href(changes) {
  const next = { view: current.view, topic: current.topic, flag: current.flag, ...changes };
  const path = [next.topic && `topic-${next.topic.number}`, next.view !== "topic" && next.view].filter(Boolean).join("/");
  const query = new URLSearchParams(PARAMETERS.filter((name) => next[name]).map((name) => [name, next[name]])).toString();
  return `#${path}${query && "?"}${query}`;
}

export const topicHref = (topic) => href({ view: "topic", topic });

export function go(changes) {
  location.hash = href(changes);
}

let listener;

function arrive() {
  const before = current;
  current = here();
  listener(current, before);
  history.replaceState(VISITED, "");
}

// For small steps, such as a letter typed, which should not fill the history.
export function step(changes, { replace = true } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", href(changes));
  arrive();
}

export function watchAddress(show) {
  listener = show;
  addEventListener("hashchange", arrive);
  arrive();
}
