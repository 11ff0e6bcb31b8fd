// The network that explorer/view.py packed, and the questions that the view asks of it.
// An entity is a position in `ids`. `layer` is a position in `layers`, or -1 for all of them.
"use strict";

class Network {
  static async unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Network(await new Response(text).json());
  }

  constructor(data) {
    Object.assign(this, data);
    const addUp = (steps) => {
      for (let i = 1; i < steps.length; i++) steps[i] += steps[i - 1];
    };
    for (const layer of this.layers) addUp(layer.sources);
    for (const list of this.lists) addUp(list.owners);
    for (const community of this.communities) community.name = `Community ${community.label}`;
  }

  name(entity) {
    return this.names[entity] || this.ids[entity];
  }

  /** Entities whose name or id holds the text: exact matches first, then by their number of ties. */
  search(text) {
    const simple = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    this.keys ??= this.ids.map((id, entity) => [simple(id), simple(this.names[entity])]);
    const wanted = simple(text);
    const found = [];
    this.keys.forEach((keys, entity) => {
      if (!keys.some((key) => key.includes(wanted))) return;
      const exact = this.ids[entity] === text ? 2 : Number(keys.includes(wanted));
      found.push({ entity, exact });
    });
    found.sort((a, b) => b.exact - a.exact || this.degree[b.entity] - this.degree[a.entity]);
    return found.map(({ entity }) => entity);
  }

  *ties(layer, wanted) {
    for (const { sources, targets, weights, directed } of layer < 0 ? this.layers : [this.layers[layer]]) {
      for (let i = 0; i < sources.length; i++) {
        if (wanted(sources[i], targets[i])) yield { from: sources[i], to: targets[i], weight: weights[i], directed };
      }
    }
  }

  /** Whom the entity is tied to, with the weight sent and received, the heaviest first. */
  neighbours(entity, layer) {
    const found = new Map();
    for (const { from, to, weight } of this.ties(layer, (a, b) => a === entity || b === entity)) {
      const other = from === entity ? to : from;
      if (!found.has(other)) found.set(other, { entity: other, sent: 0, received: 0, ties: 0 });
      found.get(other)[from === entity ? "sent" : "received"] += weight;
      found.get(other).ties++;
    }
    const weight = ({ sent, received }) => sent + received;
    return [...found.values()].sort((a, b) => weight(b) - weight(a) || this.degree[b.entity] - this.degree[a.entity]);
  }

  /** The tied pairs among the members, strongest first: by weight in one layer, by number of ties in all. */
  pairs(members, layer) {
    const inside = new Set(members);
    const found = new Map();
    for (const { from, to, weight, directed } of this.ties(layer, (a, b) => inside.has(a) && inside.has(b))) {
      const [source, target] = from < to ? [from, to] : [to, from];
      const key = source * this.ids.length + target;
      if (!found.has(key)) found.set(key, { source, target, strength: 0 });
      found.get(key).strength += layer < 0 ? 1 : weight;
      if (directed && layer >= 0) found.get(key)[from === source ? "forward" : "backward"] = true;
    }
    // Equal pairs come in a scrambled order, so that the first few do not all belong to the same entities.
    const lot = ({ source, target }) => Math.sin(source * this.ids.length + target);
    return [...found.values()].sort((a, b) => b.strength - a.strength || lot(a) - lot(b));
  }

  /** The number of ties between two of the communities that can be opened. */
  between(a, b, layer) {
    return (layer < 0 ? this.bridges : [this.bridges[layer]]).reduce((sum, counts) => sum + counts[a][b], 0);
  }

  /** The entity's entries in one of `lists`, each with an `entity` or a `label`. */
  entries(list, entity) {
    const found = [];
    for (let i = list.owners.indexOf(entity); list.owners[i] === entity; i++) {
      const item = list.labels ? { label: list.labels[list.items[i]] } : { entity: list.items[i] };
      found.push({ ...item, score: list.scores?.[i], reason: list.reasons?.[i] });
    }
    return found;
  }

  /** The ways to colour entities: each has a name, its classes, and the class of an entity or -1. */
  colourings(most) {
    const found = [];
    if (this.communities.length) {
      const classes = this.communities.map(({ name }) => name);
      found.push({ name: "community", classes, of: (entity) => this.community[entity] });
    }
    for (const { name, values } of this.attributes) {
      const classes = [...new Set(values)]
        .filter(Boolean)
        .sort(new Intl.Collator(undefined, { numeric: true }).compare);
      if (classes.length > 1 && classes.length <= most) {
        found.push({ name, classes, of: (entity) => classes.indexOf(values[entity]) });
      }
    }
    return [...found, { name: "nothing", classes: [], of: () => -1 }];
  }
}
