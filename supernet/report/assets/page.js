// Sortable tables, figure downloads, and the reader's place in the contents.
"use strict";
{
  const FOLDED_ROWS = 10; // as in results.css
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sortBy(heading) {
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const missing = (row) => cell(row).classList.contains("missing");
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : heading.classList.contains("number");
    const compare = (a, b) =>
      "key" in a.dataset && "key" in b.dataset
        ? a.dataset.key - b.dataset.key
        : collator.compare(a.textContent, b.textContent);
    const rows = [...body.rows];
    rows.sort((a, b) => missing(a) - missing(b) || (descending ? -1 : 1) * compare(cell(a), cell(b)));
    body.append(...rows);
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  }

  function fold(block) {
    const rows = block.querySelectorAll("tbody tr").length;
    if (rows <= FOLDED_ROWS + 2) return;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "link" });
    const toggle = () => {
      button.textContent = `Show ${block.classList.toggle("folded") ? rows : FOLDED_ROWS} rows`;
    };
    button.addEventListener("click", () => {
      toggle();
      if (block.classList.contains("folded")) block.scrollIntoView({ block: "nearest" });
    });
    toggle();
    block.querySelector(".under").prepend(button);
  }

  function followReader() {
    const links = [...document.querySelectorAll("nav a")].filter((link) => link.offsetParent);
    const top = (link) => document.getElementById(link.getAttribute("href").slice(1)).getBoundingClientRect().top;
    const current = links.findLast((link) => top(link) < innerHeight / 4) ?? links[0];
    if (!current || current.hasAttribute("aria-current")) return;
    document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
    current.setAttribute("aria-current", "location");
    const nav = current.closest("nav");
    nav.scrollTo(current.offsetLeft - nav.clientWidth / 3, current.offsetTop - nav.clientHeight / 2);
  }

  for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
  for (const block of document.querySelectorAll(".table")) fold(block);
  for (const image of document.querySelectorAll("figure img")) {
    image.closest("figure").querySelector("a.svg").href = image.src;
    image.addEventListener("click", () => image.classList.toggle("enlarged"));
  }
  addEventListener("beforeprint", () => {
    for (const more of document.querySelectorAll("details.more")) more.open = true;
  });
  addEventListener("scroll", followReader, { passive: true });
  followReader();
}
