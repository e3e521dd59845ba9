// Where the reader is in the page: the scroll and the focus, from one view to the next and on the way back.

import { byId } from "../common/dom.js";

const left = new Map(); // by address

let clicked = null; // a browser takes the focus from a link before it says that the address has changed

history.scrollRestoration = "manual"; // the browser would scroll before the view is there
addEventListener("click", (event) => {
  clicked = event.target.closest("a");
});

// Call it before a view replaces the one `before`, and call what it returns afterwards.
export function leave(view, before, address) {
  const focused = clicked?.getAttribute("href") === address.hash ? clicked : document.activeElement;
  const position = { top: scrollY, link: view.contains(focused) && focused.getAttribute("href") };
  const earlier = address.isReturn && left.get(address.hash);
  const staysPut = address.view === before.view && (address.view !== "topic" || address.topic === before.topic);
  left.set(before.hash, position);
  clicked = null;

  return () => {
    scrollTo(0, earlier ? earlier.top : staysPut ? position.top : 0);
    // A control that was drawn again keeps the focus. If it is gone, the keyboard goes on from the new view.
    const followed = earlier && [...view.querySelectorAll("a")].find((link) => link.getAttribute("href") === earlier.link);
    const kept = focused.isConnected ? focused.offsetParent && focused : byId(focused.id);
    (followed || kept || view).focus({ preventScroll: true });
  };
}
