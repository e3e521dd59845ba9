// Building elements. Users' text reaches the page only as text nodes and attributes, never as markup.

export const byId = (id) => document.getElementById(id);

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function isOptions(value) {
  return value?.constructor === Object;
}

// make("a.topic.wide", { href, onclick }, ...children). Children may be nested lists, and absent ones are skipped.
export function make(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const options = isOptions(rest[0]) ? rest.shift() : {};
  for (const [name, value] of Object.entries(options)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isPresent)) element.append(child);
  return element;
}

export const joined = (items, separator) => items.filter(isPresent).flatMap((item, i) => (i ? [separator, item] : [item]));

export const card = (title, ...children) => make("section.card", make("h2", title), children);

export const note = (...children) => make("p.quiet.small", children);

export const glossary = () => byId("glossary").content.firstElementChild.cloneNode(true);

// `choices` are pairs of a value and its text.
export function menu(id, label, choices, current, choose) {
  const options = choices.map(([value, text]) => make("option", { value, selected: value === current }, text));
  return make("select", { id, "aria-label": label, onchange: (event) => choose(event.target.value) }, options);
}

export function table(columns, rows) {
  const header = make("tr", columns.map((column) => make("th", { scope: "col" }, column)));
  const body = rows.map((cells) => make("tr", cells.map((cell) => make("td", cell))));
  return make("table", make("thead", header), make("tbody", body));
}

// Its contents are built when it is first opened.
export function disclosure(selector, summary, contents, open = false) {
  const details = make(selector, { open }, make("summary", summary), open && contents());
  if (!open) details.addEventListener("toggle", () => details.append(contents()), { once: true });
  return details;
}
