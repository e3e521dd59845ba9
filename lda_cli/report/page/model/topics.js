// The topics. `place` is a topic's index here, and `number` is what people call it: the first of its members.

import { data } from "../common/data.js";
import { greatest } from "../common/format.js";

export const topics = data.topics.map((topic, place) => ({ ...topic, place, number: topic.members[0] }));
export const largestShare = greatest(topics.map((topic) => topic.share));
export const largest = topics.find((topic) => topic.share === largestShare);
export const hasStability = topics.some((topic) => topic.stability !== null);
export const hasDrift = topics.some((topic) => topic.drift !== null);
export const FLAGS = new Map(data.flags);

export const nameOf = (topic) => topic.name || topic.defaultName;
export const labelOf = (topic) => `${topic.number} ${nameOf(topic)}`;
export const titleOf = (topic) => `Topic ${topic.members.join(" + ")}: ${nameOf(topic)}`;

export const isUsed = (topic) => !topic.flags.includes("unused");

export const topWords = (topic, n) => topic.top.slice(0, n).map((place) => topic.words[place][0]);

export const flagged = (flag) => topics.filter((topic) => !flag || (flag === "none" ? !topic.flags.length : topic.flags.includes(flag)));

// The flags that some topic has, and then "none", for topics without any.
export const filters = [...FLAGS.keys(), "none"].filter((flag) => flagged(flag).length && flagged("none").length < topics.length);

export const filterName = (flag) => `${{ "": "all topics", none: "no flags" }[flag] ?? flag} (${flagged(flag).length})`;

export const bySize = (a, b) => b.share - a.share;
