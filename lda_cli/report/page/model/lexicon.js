// Finding words. Only whole words match, alone or within a phrase: "states" finds united_states, and "the" never
// finds "weather". Words that merely begin like the query are offered, not counted.

import { data } from "../common/data.js";
import { sum } from "../common/format.js";

const SUGGESTIONS = 12;
const SHORTEST_STEM = 3;
const SHORTEST_ROOT = 4; // where the model has no stems

// Going through capitals makes ß equal ss, and both forms of sigma equal.
const folded = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("\u0307", "").replace(/[’‘ʼ]/g, "'");
const keyOf = (text) => folded(text).split(/[\s_]+/).filter(Boolean).join(" ");
const unaccented = (key) => key.normalize("NFD").replace(/\p{M}/gu, "");
const bare = (key) => key.match(/[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}]+)*/gu)?.join(" ") ?? key;

let entries; // from the commonest word. They are unpacked at the first search.

function unpack([word, total, nTopics, ...pairs], place) {
  const key = keyOf(word);
  const loose = ` ${unaccented(key)}`;
  const stem = data.index.stems?.[place];
  return { word, total, nTopics, pairs, padded: ` ${key} `, loose, root: stem ? ` ${unaccented(keyOf(stem))}` : loose };
}

const having = (key) => entries.filter(({ padded }) => padded.includes(` ${key} `));
const isKnown = (key) => having(key).length > 0;

// For each topic's place, its uses of these words.
function usesOf(found) {
  const uses = new Map();
  for (const { word, pairs } of found) {
    for (let i = 0; i < pairs.length; i += 2) uses.set(pairs[i], [...(uses.get(pairs[i]) ?? []), { word, uses: pairs[i + 1] }]);
  }
  return uses;
}

// A topic must have a word from each list. Its weakest list decides its rank.
function hitsOf(lists) {
  const tallies = lists.map(usesOf);
  return [...(tallies[0]?.keys() ?? [])]
    .filter((place) => tallies.every((tally) => tally.has(place)))
    .map((place) => ({
      place,
      words: [...new Map(tallies.flatMap((tally) => tally.get(place)).map((found) => [found.word, found])).values()].sort((a, b) => b.uses - a.uses),
      score: Math.min(...tallies.map((tally) => sum(tally.get(place).map(({ uses }) => uses)))),
    }))
    .sort((a, b) => b.score - a.score);
}

// Words that begin like the query, or differ from it only in accents or in an ending. The longest stem comes first.
function suggestionsFor(key, found) {
  const sought = ` ${unaccented(key)}`;
  const isRootOfQuery = ({ root }) => root.length > (data.index.stems ? SHORTEST_STEM : SHORTEST_ROOT) && sought.startsWith(root);
  const shorter = entries.filter(isRootOfQuery).sort((a, b) => b.root.length - a.root.length);
  const longer = entries.filter(({ loose }) => loose.includes(sought));
  const offered = new Set(data.index.stems ? [...shorter, ...longer] : [...longer, ...shorter]);
  return [...offered].filter((entry) => !found.has(entry)).slice(0, SUGGESTIONS).map(({ word }) => word);
}

// The query as one word or phrase if the model has that, even without its unknown words. Otherwise each word apart.
function partsOf(key) {
  const whole = [key, bare(key)].find(isKnown);
  if (whole) return { known: [whole], absent: [] };
  const words = [...new Set(key.split(" ").flatMap((word) => (isKnown(word) ? word : bare(word).split(" "))))];
  const known = words.filter(isKnown);
  const absent = words.filter((word) => !known.includes(word));
  return { known: known.length > 1 && isKnown(known.join(" ")) ? [known.join(" ")] : known, absent };
}

export function search(query) {
  entries ??= data.index.entries.map(unpack);
  const key = keyOf(query);
  const { known, absent } = key ? partsOf(key) : { known: [], absent: [] };
  const lists = known.map(having);
  const found = new Set(lists.flat());
  const doubtful = absent.at(-1) ?? (known.length === 1 && known[0]);
  return {
    known,
    absent: absent.map((part) => ({ part, isTooCommon: data.index.tooCommon.some((word) => keyOf(word) === part) })),
    words: [...found],
    needsAll: known.length > 1,
    hits: hitsOf(lists),
    isComplete: [...found].every(({ nTopics, pairs }) => pairs.length === 2 * nTopics),
    suggestions: doubtful ? suggestionsFor(doubtful, found) : [],
  };
}
