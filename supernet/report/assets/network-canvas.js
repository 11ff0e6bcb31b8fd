// Draws nodes and edges with Cytoscape.js. Knows nothing of what they stand for.
"use strict";

class Canvas {
  static FONT = 11;
  static STYLE = [
    {
      selector: "node",
      style: {
        width: "data(size)",
        height: "data(size)",
        "background-color": "data(colour)",
        "border-width": 1,
        "border-color": "#fff",
        color: "#1c2430",
        "text-valign": "bottom",
        "text-outline-color": "#fff",
        "overlay-opacity": 0,
      },
    },
    { selector: "node.labelled, node.hovered", style: { label: "data(label)", "z-index": 2 } },
    { selector: "node.hovered", style: { "z-index": 4 } },
    {
      selector: "node.chosen",
      style: { "border-width": 3, "border-color": "#1c2430", "font-weight": "bold", "z-index": 3 },
    },
    { selector: "node.faded", style: { opacity: 0.18 } },
    {
      selector: "edge",
      style: {
        width: "data(width)",
        "curve-style": "haystack", // the quickest to draw, but without arrows
        "haystack-radius": 0,
        "line-color": "#5b6572",
        "source-arrow-color": "#5b6572",
        "target-arrow-color": "#5b6572",
        "arrow-scale": 0.7,
        "line-opacity": "data(opacity)",
        events: "no",
      },
    },
    { selector: "edge[?forward]", style: { "curve-style": "straight", "target-arrow-shape": "triangle" } },
    { selector: "edge[?backward]", style: { "curve-style": "straight", "source-arrow-shape": "triangle" } },
    { selector: "edge.faded", style: { "line-opacity": 0.04 } },
    { selector: "edge.near", style: { "line-opacity": 0.6 } },
  ];

  /** `onTap` gets the key of the tapped node, or null for the background. */
  constructor(container, onTap) {
    // The wheel scrolls the page. With Ctrl, as a pinch on a touchpad sends it, it zooms.
    container.parentElement.addEventListener(
      "wheel",
      (event) => event.ctrlKey || event.metaKey || event.stopPropagation(),
      true,
    );
    const cy = cytoscape({
      container,
      style: Canvas.STYLE,
      minZoom: 0.3,
      maxZoom: 10,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.cy = cy;
    cy.on("tap", ({ target }) => onTap(target === cy ? null : target.data("key")));
    cy.on("mouseover mouseout", "node", ({ target, type }) => {
      target.toggleClass("hovered", type === "mouseover");
      container.classList.toggle("pointing", type === "mouseover");
    });
    let pending;
    cy.on("zoom dragfree", () => {
      clearTimeout(pending);
      pending = setTimeout(() => this.label(), 120);
    });
  }

  /** Nodes have a key, a label, a colour, a size from 0 to 1, and x and y from 0 to 1,000. */
  setNodes(nodes, largest) {
    const { cy } = this;
    cy.resize();
    const scale = Math.min(1, Math.sqrt((cy.width() * cy.height()) / 400000));
    const side = 20 + (largest * scale) / 2;
    const top = side + 22; // below the buttons
    cy.elements().remove();
    cy.add(
      nodes.map(({ key, label, colour, size, x, y }) => ({
        data: {
          id: `n${key}`,
          key,
          colour,
          size: scale * (8 + (largest - 8) * size),
          label: label.length > 26 ? `${label.slice(0, 25)}…` : label,
        },
        position: { x: side + (x / 1000) * (cy.width() - 2 * side), y: top + (y / 1000) * (cy.height() - top - side) },
      })),
    );
    cy.reset();
  }

  /**
   * Edges have the keys `source` and `target`, a strength, and arrows `forward` or `backward`.
   * They come strongest first. Those after the first `most` are drawn only at a highlighted node.
   */
  setEdges(edges, widest, most) {
    const [strongest, weakest] = [edges[0]?.strength, edges.at(-1)?.strength];
    const opacity = Math.min(0.32, 6 / Math.sqrt(Math.min(most, edges.length)));
    const elements = edges.map((edge, number) => {
      const width = 0.8 + (widest - 0.8) * ((edge.strength - weakest) / (strongest - weakest) || 0);
      return {
        data: { ...edge, id: `e${number}`, source: `n${edge.source}`, target: `n${edge.target}`, width, opacity },
      };
    });
    this.cy.edges().remove();
    this.cy.add(elements.slice(0, most));
    this.spare = elements.slice(most);
  }

  /** Bring one node and its neighbours forward; with null, none. */
  highlight(key) {
    const { cy } = this;
    const id = `n${key}`;
    const node = cy.getElementById(id);
    cy.batch(() => {
      cy.edges(".spare").remove();
      cy.elements().removeClass("chosen faded near");
      if (node.empty()) return;
      cy.add(this.spare.filter(({ data }) => data.source === id || data.target === id)).addClass("spare");
      const near = node.closedNeighborhood().nodes();
      cy.elements()
        .difference(near.union(near.edgesWith(near)))
        .addClass("faded");
      node.addClass("chosen").connectedEdges().addClass("near");
    });
    this.label();
  }

  zoom(factor) {
    const { cy } = this;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  /** Label the largest nodes whose labels do not collide, in one size at any zoom, within the frame. */
  label() {
    const { cy } = this;
    const rank = (node) => (node.hasClass("chosen") ? 1000 : node.data("size"));
    const crowded = cy.nodes().not(".faded").length > 90;
    const [gapX, gapY] = crowded ? [36, 40] : [4, Canvas.FONT + 2];
    const boxes = [];
    cy.batch(() => {
      cy.nodes().style({ "font-size": Canvas.FONT / cy.zoom(), "text-outline-width": 1.5 / cy.zoom() });
      for (const node of cy.nodes().sort((a, b) => rank(b) - rank(a))) {
        const { x, y } = node.renderedPosition();
        const half = node.data("label").length * Canvas.FONT * 0.3;
        const visible = x > 0 && x < cy.width();
        const shift = visible ? Math.max(0, half - x) - Math.max(0, x + half - cy.width()) : 0;
        const box = { x: x + shift, y: y + (node.data("size") * cy.zoom()) / 2, half };
        const collides = (other) =>
          Math.abs(other.x - box.x) < other.half + box.half + gapX && Math.abs(other.y - box.y) < gapY;
        const free = !node.hasClass("faded") && !boxes.some(collides);
        node.toggleClass("labelled", free).style("text-margin-x", shift / cy.zoom());
        if (free) boxes.push(box);
      }
    });
  }
}
