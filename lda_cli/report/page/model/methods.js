// What a paper needs: the methods paragraph, its references, and the settings.

import { data } from "../common/data.js";
import { card, make, note } from "../common/dom.js";

const { text, references } = data.methods;

// The text is left selected, so that it can be copied by hand where the browser refuses.
async function copy(element, status) {
  getSelection().selectAllChildren(element);
  try {
    await navigator.clipboard.writeText([text, ...references].join("\n\n"));
    status.textContent = "Copied.";
  } catch {
    status.textContent = "It is selected. Press Ctrl+C or ⌘C.";
  }
}

export function methodsCard() {
  const cited = make("div.prose.methods", make("p", text), references.map((reference) => make("p.reference.small", reference)));
  const status = make("span.quiet", { role: "status" });
  return card(
    "Methods",
    make("p.quiet.controls", "This is written from the model's own settings. Add where the texts came from, and how you chose the number of topics."),
    cited,
    make("p.row.controls", make("button", { onclick: () => copy(cited, status) }, "Copy"), status),
  );
}

function settingsCard() {
  const settings = data.settings.map(([name, value]) => make("div", make("dt", name), make("dd", value)));
  return card("Settings", note("The options that the model was trained with."), make("dl.settings", settings));
}

export const methodsView = () => [methodsCard(), settingsCard()];
