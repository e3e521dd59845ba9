// Light or dark: the system's choice, until the reader makes one. The colours are in style/theme.css.

import { byId } from "./dom.js";
import { keep, recall } from "./storage.js";

const SERIES = 8;

export function watchTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme");
  const isDark = () => (chosen ? chosen === "dark" : system.matches);

  function apply() {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    byId("theme").textContent = isDark() ? "Light theme" : "Dark theme";
    redraw();
  }

  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    chosen = isDark() ? "light" : "dark";
    keep("theme", chosen);
    apply();
  });
  apply();
}

// The colours that apply within an element, for plotly, which cannot read a style sheet.
export function paletteOf(element) {
  const style = getComputedStyle(element);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  const named = ["ink", "quiet", "line", "card", "accent", "rest", "found"].map((name) => [name, read(name)]);
  return { ...Object.fromEntries(named), series: Array.from({ length: SERIES }, (_, i) => read(`series-${i}`)) };
}
