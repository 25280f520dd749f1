// Shows one cycle: in the drawing, for what is picked, and as a waveform.

const signs = { transfer: "▶", stall: "■", accept: "▽", idle: "" };
const cyclesInWave = 16;
const mostListed = 64;

function make(tag, attributes, ...children) {
  const isDrawn = ["text", "title"].includes(tag);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// From the class `u12` or `c7`.
export const numberOf = (element) => Number(/\b[uc](\d+)\b/.exec(element.getAttribute("class"))[1]);

export class Player {
  constructor(recording) {
    this.recording = recording;
    this.cycle = recording.start;
    this.waves = []; // the numbers of their channels
    this.picked = null; // { kind, number }
    this.parts = new Map(); // of each picture that has been shown
    this.slider = Object.assign(document.getElementById("slider"), { min: recording.first, max: recording.last });
  }

  // Gives each arrow a label and a band, which also makes it easy to hit.
  prepare(picture) {
    const { units, channels } = this.recording;
    const edges = [...picture.querySelectorAll(".edge")].map((edge) => {
      const [number, line] = [numberOf(edge), edge.querySelector("path")];
      const band = line.cloneNode();
      band.setAttribute("class", "band");
      const { x, y } = line.getPointAtLength(Math.max(0, line.getTotalLength() - 10));
      const label = make("text", { x: x + 4, y: y + 3 });
      edge.prepend(make("title", {}, channels[number].name), band);
      edge.append(label);
      return { number, edge, label };
    });
    const holders = [...picture.querySelectorAll(".node")]
      .map((node) => ({ unit: units[numberOf(node)], label: node.querySelectorAll("text")[2] }))
      .filter(({ label }) => label);
    for (const { label } of holders) label.setAttribute("class", "held");
    return { edges, holders };
  }

  attach(picture) {
    if (picture === this.picture) return;
    this.picture = picture;
    if (!this.parts.has(picture)) this.parts.set(picture, this.prepare(picture));
    this.paint();
  }

  goTo(cycle) {
    const { first, last } = this.recording;
    this.cycle = Math.max(first, Math.min(last, cycle));
    this.slider.value = this.cycle;
    document.getElementById("cycle").value = `cycle ${this.cycle}`;
    this.paint();
    this.describe();
    this.drawWaves();
  }

  paint() {
    const { recording, cycle } = this;
    const { edges = [], holders = [] } = this.parts.get(this.picture) ?? {};
    for (const { number, edge, label } of recording.has(cycle) ? edges : []) {
      const { state, value } = recording.channelAt(number, cycle);
      const name = edge.matches(".picked") ? ` ${recording.channels[number].name}` : "";
      const text = signs[state] + clipped(value, 12) + name;
      if (edge.dataset.state !== state) edge.dataset.state = state;
      if (label.textContent !== text) label.textContent = text;
    }
    for (const { unit, label } of holders) {
      const lists = unit.insides.filter(({ isRegister }) => !isRegister && recording.has(cycle));
      const text = lists.map(({ label: of, track }) => {
        const { size, texts } = track(cycle, of === "holds" ? 6 : 0);
        const tokens = texts.map((value) => `●${value}`).join(" ");
        return size === 0 || (size === texts.length && tokens.length <= 11) ? tokens : clipped(`${size}× ${tokens}`, 11);
      });
      label.textContent = text.join(" ").trim();
    }
  }

  linkTo(kind, number) {
    const { units, channels } = this.recording;
    const { name, line, from } = (kind === "u" ? units : channels)[number];
    return make("a", { href: `#${kind}${number}-L${line ?? units[from].line}` }, name);
  }

  stateOf(channel) {
    if (!this.recording.has(this.cycle)) return "";
    const { state, value } = this.recording.channelAt(channel, this.cycle);
    return `: ${state} ${value}`.trimEnd();
  }

  // A link that has the focus keeps it from one cycle to the next.
  describe() {
    const status = document.getElementById("status");
    const focused = [...status.querySelectorAll("a")].indexOf(document.activeElement);
    status.replaceChildren(...this.linesOn(this.picked ?? {}).map((parts) => make("div", {}, ...parts)));
    status.querySelectorAll("a")[focused]?.focus();
  }

  linesOn({ kind, number, isDrawn }) {
    const { recording, cycle } = this;
    const undrawn = isDrawn ? [] : [["That is in none of the drawings."]];
    if (kind === "c") {
      const { name, from, to } = recording.channels[number];
      const ends = [", from ", this.linkTo("u", from), " to ", this.linkTo("u", to)];
      return [[make("b", {}, name), this.stateOf(number), ...ends], ...undrawn];
    }
    if (kind !== "u") return [["Pick an arrow to see its waveform, or a unit to look inside."]];
    const unit = recording.units[number];
    const ports = unit.channels.slice(0, mostListed).flatMap((c) => ["; ", this.linkTo("c", c), this.stateOf(c)]);
    const insides = (recording.has(cycle) ? unit.insides : []).flatMap(({ label, isRegister, track }) => {
      const { size, texts } = track(cycle, mostListed);
      const more = size > texts.length ? [`and ${size - texts.length} more`] : [];
      if (isRegister) return [`${label} = ${texts[0]}`];
      if (label === "entries") return [...texts, ...more];
      return [`holds ${size ? [...texts.map((text) => text || "a token"), ...more].join(", ") : "nothing"}`];
    });
    return [[make("b", {}, unit.name), ...ports], ...insides.map((line) => [line]), ...undrawn];
  }

  drawWaves() {
    const { recording, cycle } = this;
    const first = Math.max(recording.first, Math.min(cycle - cyclesInWave / 2, recording.last + 1 - cyclesInWave));
    const cycles = Array.from({ length: cyclesInWave }, (_, i) => first + i).filter((at) => recording.has(at));
    const cell = (tag, at, attributes, text) =>
      make(tag, { "data-cycle": at, class: at === cycle ? "now" : "", ...attributes }, text);
    const rows = this.waves.map((number) => {
      const { name } = recording.channels[number];
      const drop = make("button", { "data-drop": number, "aria-label": `drop ${name} from the waveform` }, "×");
      const cells = cycles.map((at) => {
        const { state, value } = recording.channelAt(number, at);
        return cell("td", at, { "data-state": state, title: `${state} ${value}` }, signs[state] + value);
      });
      return make("tr", {}, make("th", { title: name }, drop, this.linkTo("c", number)), ...cells);
    });
    const numbers = cycles.map((at) => cell("th", at, { title: at }, at < 1000 ? at : `…${String(at).slice(-2)}`));
    const table = make("table", {}, make("tr", {}, make("th", {}, "cycle"), ...numbers), ...rows);
    document.getElementById("waves").replaceChildren(...(rows.length && cycles.length ? [table] : []));
  }
}
