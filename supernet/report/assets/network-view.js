// The network view: which scene is drawn, in which layer and colours, and which entity is chosen.
"use strict";

class View {
  static PAIRS = 2500;
  static NEIGHBOURS = 60;
  static MATCHES = 8;

  constructor(root, network) {
    Object.assign(this, { network, layer: -1, chosen: null, part: (name) => root.querySelector(`#network-${name}`) });
    const { part } = this;
    this.colourings = network.colourings(COLOURS.length);
    this.colouring = this.colourings[0];
    this.panel = new Panel(part("panel"), this);
    this.canvas = new Canvas(part("canvas"), (key) => this.tap(key));

    part("layer").append(...network.layers.map(({ name }, number) => new Option(name, number)));
    if (network.layers.length === 1) {
      part("layer").options[0].remove();
      this.layer = 0;
    }
    part("layer").onchange = ({ target }) => {
      this.layer = Number(target.value);
      if (this.scene.centre === undefined) this.drawTies();
      else this.openNeighbourhood(this.scene.centre);
    };
    part("colour").append(...this.colourings.map(({ name }) => new Option(name)));
    part("colour").onchange = ({ target }) => {
      this.colouring = this.colourings[target.selectedIndex];
      this.open(this.scene, this.chosen);
    };
    part("home").onclick = () => this.openHome();
    part("in").onclick = () => this.canvas.zoom(1.5);
    part("out").onclick = () => this.canvas.zoom(1 / 1.5);
    part("fit").onclick = () => this.open(this.scene, this.chosen);
    this.listenToSearch(part("search"), part("matches"));
    let width = innerWidth;
    addEventListener("resize", () => {
      if (width !== innerWidth) this.open(this.scene, this.chosen);
      width = innerWidth;
    });
    this.openHome();
    root.removeAttribute("aria-busy");
  }

  listenToSearch(input, matches) {
    const { network } = this;
    const match = (entity) => {
      const choose = () => {
        matches.hidden = true;
        this.choose(entity);
      };
      const id = network.names[entity] && element("small", {}, network.ids[entity]);
      return element("button", { type: "button", onclick: choose }, network.name(entity), id);
    };
    input.oninput = input.onfocus = () => {
      const text = input.value.trim();
      const found = text ? network.search(text) : [];
      const rest = found.length - View.MATCHES;
      matches.replaceChildren(...found.slice(0, View.MATCHES).map(match));
      if (rest > 0) matches.append(element("p", {}, `and ${figure(rest)} more`));
      if (!found.length) matches.append(element("p", {}, "No entity in this file has that name or id."));
      matches.hidden = !text;
    };
    input.parentElement.onkeydown = (event) => {
      const stops = [input, ...matches.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (event.key === "Enter" && event.target === input) stops[1]?.click();
      else if (event.key === "Escape") matches.hidden = true;
      else return;
      event.preventDefault();
    };
    addEventListener("pointerdown", ({ target }) => {
      if (!input.parentElement.contains(target)) matches.hidden = true;
    });
  }

  tap(key) {
    if (this.scene.members) this.choose(key);
    else if (key !== null) this.openCommunity(key);
  }

  /** Show an entity, in the present scene if it is there; null shows the scene itself. */
  choose(entity) {
    const { scene, panel } = this;
    if (entity !== null && !scene.members?.includes(entity)) return this.openNeighbourhood(entity);
    this.chosen = entity;
    this.canvas.highlight(entity);
    if (entity !== null) panel.showEntity(entity);
    else if (scene.members) panel.showMembers(scene.title, scene.members);
    else panel.showCommunities();
  }

  openHome() {
    const { cores, communityCount } = this.network;
    if (!cores.length) return this.openWhole();
    const says = View.selection(cores.length, communityCount, "community", "communities", "largest");
    this.open({
      home: true,
      says: `${says} Click one to open it. Size shows members, and a line's width the ties between two.`,
    });
  }

  openWhole() {
    const { whole, tied, cores, communityCount } = this.network;
    const says = View.selection(
      whole.members.length,
      tied,
      "entity with a tie",
      "entities with a tie",
      "best-connected",
    );
    const placing = communityCount > 1 ? " Members of a community are placed together." : "";
    this.open({ ...whole, home: !cores.length, title: "Entities", says: says + placing });
  }

  openCommunity(number) {
    const [core, { name, size, interests }] = [this.network.cores[number], this.network.communities[number]];
    const says = View.selection(core.members.length, size, "member", "members", "best-connected");
    this.open({ ...core, title: name, says: `${name}${interests && ` (${interests})`}. ${says}` });
  }

  openNeighbourhood(centre) {
    const { network } = this;
    const all = network.neighbours(centre, this.layer);
    const ring = all.slice(0, View.NEIGHBOURS).map(({ entity }) => entity);
    ring.sort((a, b) => network.community[a] - network.community[b]);
    const { x, y } = View.ring(ring.length, ring.length > 24 ? 0.74 : 1);
    const title = `Around ${network.name(centre)}`;
    const says = `${title}. ${View.selection(ring.length, all.length, "neighbour", "neighbours", "most heavily tied")}`;
    this.open({ members: [centre, ...ring], x: [500, ...x], y: [500, ...y], centre, title, says }, centre);
  }

  open(scene, chosen = null) {
    const { network, colouring, part } = this;
    Object.assign(this, { scene, chosen });
    part("home").hidden = Boolean(scene.home);
    part("colour").disabled = !scene.members;
    const classes = [...new Set(scene.members?.map(colouring.of))].sort((a, b) => a - b);
    const named = classes.filter((number) => number >= 0 && number < COLOURS.length);
    part("legend").replaceChildren(
      ...named.map((number) => element("li", {}, swatch(number), colouring.classes[number])),
    );
    if (named.length && named.length < classes.length)
      part("legend").append(element("li", {}, swatch(-1), "other or none"));
    if (scene.members) {
      const most = Math.max(1, ...scene.members.map((entity) => network.degree[entity]));
      const node = (key, i) => ({
        key,
        label: network.name(key),
        colour: colour(colouring.of(key)),
        size: (network.degree[key] / most) ** 0.75,
        x: scene.x[i],
        y: scene.y[i],
      });
      this.canvas.setNodes(scene.members.map(node), scene.members.length > 150 ? 16 : 26);
    } else {
      const { x, y } = View.ring(network.cores.length, 1);
      const node = ({ label, size, interests }, key) => ({
        key,
        label: interests && network.cores.length <= 8 ? `${label}: ${interests}` : label,
        colour: colour(key),
        size: Math.sqrt(size / network.communities[0].size),
        x: x[key],
        y: y[key],
      });
      this.canvas.setNodes(network.communities.slice(0, network.cores.length).map(node), 56);
    }
    this.drawTies();
  }

  drawTies() {
    const { network, scene, layer } = this;
    let says = scene.says;
    if (scene.members) {
      const pairs = network.pairs(scene.members, layer);
      this.canvas.setEdges(pairs, 3, View.PAIRS);
      says += ` ${View.selection(Math.min(pairs.length, View.PAIRS), pairs.length, "tied pair", "tied pairs", "strongest")}`;
      says += " Size shows the number of ties. Click an entity for its neighbours and reasons.";
    } else {
      const pairs = network.cores.flatMap((_, source) =>
        Array.from({ length: source }, (_, target) => ({
          source,
          target,
          strength: network.between(source, target, layer),
        })),
      );
      this.canvas.setEdges(
        pairs.filter(({ strength }) => strength).sort((a, b) => b.strength - a.strength),
        14,
        Infinity,
      );
    }
    this.part("status").textContent = says;
    this.choose(this.chosen);
  }

  static selection(shown, total, one, many, best) {
    return shown < total
      ? `The ${figure(shown)} ${best} of ${counted(total, one, many)}.`
      : `${counted(total, one, many)}.`;
  }

  /** Places around a circle; every second one stands at the radius `inner`. */
  static ring(count, inner) {
    const along = (wave) =>
      Array.from({ length: count }, (_, i) => 500 + 500 * (i % 2 ? inner : 1) * wave((2 * Math.PI * i) / count));
    return { x: along(Math.sin), y: along((angle) => -Math.cos(angle)) };
  }
}

Network.unpack(document.getElementById("network-data").textContent).then(
  (network) => new View(document.getElementById("network"), network),
);
