// The panel beside the drawing. Text only ever enters the page as text nodes.
"use strict";

const COLOURS = (
  "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #7b4fa3 #8c6d31 #b5b800 #333333 " +
  "#b2182b #80cdc1 #f4a582 #1b4d3e #b8a9e0 #e7298a #a6d854 #1f2f7a #dfc27d #6b2737"
).split(" ");
const colour = (number) => COLOURS[number] ?? "#a3abb5";
const figure = (number) => number.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(number) ? 21 : 3 });
const counted = (number, one, many) => `${figure(number)} ${number === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function swatch(number) {
  const dot = element("span", { className: "swatch" });
  dot.style.backgroundColor = colour(number);
  return dot;
}

const link = (text, onclick) => element("button", { type: "button", className: "link", onclick }, text);

class Panel {
  static FIRST = 5;
  static MORE = 50;

  /** `view` has the network, and the actions `choose` and `open...`. */
  constructor(container, view) {
    Object.assign(this, { container, view, network: view.network });
  }

  show(...children) {
    this.container.replaceChildren(...children.filter(Boolean));
    this.container.scrollTop = 0;
  }

  showCommunities() {
    const { network } = this;
    const row = (core, number) => {
      const names = core.members.slice(0, 3).map((entity) => network.name(entity));
      const { size, interests } = network.communities[number];
      return this.row(this.communityLink(number), figure(size), interests || `around ${names.join(", ")}`);
    };
    const together = link(`Draw the ${figure(network.whole.members.length)} best-connected entities`, () =>
      this.view.openWhole(),
    );
    this.show(
      element("h3", {}, "Communities"),
      together,
      this.section("Largest first", network.cores, row, Infinity, "members"),
    );
  }

  showMembers(title, members) {
    const ranked = members.toSorted((a, b) => this.network.degree[b] - this.network.degree[a]);
    const row = (entity) => this.row(this.entityLink(entity), figure(this.network.degree[entity]));
    this.show(element("h3", {}, title), this.section("Most ties, over all layers", ranked, row, 15));
  }

  showEntity(entity) {
    const { network, view } = this;
    const facts = network.attributes
      .filter(({ values }) => values[entity])
      .map(({ name, values }) => `${name}: ${values[entity]}`);
    if (network.names[entity]) facts.unshift(`id: ${network.ids[entity]}`);
    const layers = network.layers.map((layer, number) => ({
      layer,
      number,
      neighbours: network.neighbours(entity, number),
    }));
    const held = layers.flatMap(({ neighbours }) => neighbours).reduce((sum, { ties }) => sum + ties, 0);
    const degree = network.degree[entity];
    layers.sort((a, b) => (b.number === view.layer) - (a.number === view.layer));
    this.show(
      element("h3", {}, network.name(entity)),
      network.community[entity] >= 0 && element("p", {}, this.communityLink(network.community[entity])),
      ...facts.map((fact) => element("p", { className: "quiet" }, fact)),
      element(
        "p",
        { className: "quiet" },
        counted(degree, "tie", "ties"),
        held < degree && `, ${figure(held)} of them in this file`,
      ),
      held &&
        view.scene.centre !== entity &&
        element(
          "p",
          {},
          link("Draw its neighbourhood", () => view.openNeighbourhood(entity)),
        ),
      ...layers
        .filter(({ neighbours }) => neighbours.length)
        .map(({ layer, neighbours }, rank) => this.ties(layer, neighbours, rank === 0)),
      ...network.lists.map((list) => this.list(list, entity)),
    );
  }

  ties(layer, neighbours, open) {
    const weights = ({ sent, received }) =>
      layer.directed
        ? [sent && `${figure(sent)} out`, received && `${figure(received)} in`].filter(Boolean).join(", ")
        : figure(sent + received);
    const row = (neighbour) => this.row(this.entityLink(neighbour.entity), weights(neighbour));
    const title = `${layer.name}: ${counted(neighbours.length, "neighbour", "neighbours")}`;
    return Object.assign(this.section(title, neighbours, row, Panel.FIRST, "weight"), { open });
  }

  list(list, owner) {
    const entries = this.network.entries(list, owner);
    if (!entries.length) return null;
    if (list.totals) {
      const rest = list.totals[owner] - entries.length;
      const tags = entries.map(({ label }) => element("span", { className: "tag" }, label));
      return this.folding(list.title, null, element("p", {}, ...tags, rest && `and ${figure(rest)} more`));
    }
    const row = ({ entity, label, score, reason }) =>
      this.row(label ?? this.entityLink(entity), score < 0.1 || score > 1 ? figure(score) : score.toFixed(2), reason);
    return this.section(list.title, entries, row, Panel.FIRST, "score");
  }

  /** A heading and the first of its items, with a button for more. */
  section(title, items, row, first, unit) {
    if (!items.length) return null;
    const list = element("ul", {});
    const extend = (count) => {
      const shown = list.children.length;
      list.append(...items.slice(shown, shown + count).map((item, offset) => row(item, shown + offset)));
      more.textContent = `${figure(items.length - list.children.length)} more`;
      more.hidden = list.children.length === items.length;
    };
    const more = link("", () => extend(Panel.MORE));
    extend(first);
    return this.folding(title, unit, list, more);
  }

  folding(title, unit, ...content) {
    return element(
      "details",
      { open: true },
      element("summary", {}, title, unit && element("small", {}, unit)),
      ...content,
    );
  }

  row(subject, value, reason) {
    return element(
      "li",
      {},
      element("span", {}, subject),
      element("span", { className: "number" }, value),
      reason && element("small", {}, reason),
    );
  }

  entityLink(entity) {
    return link(this.network.name(entity), () => this.view.choose(entity));
  }

  communityLink(number) {
    const { name } = this.network.communities[number];
    return element(
      "span",
      {},
      swatch(number),
      this.network.cores[number] ? link(name, () => this.view.openCommunity(number)) : name,
    );
  }
}
