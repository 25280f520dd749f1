// Ties the panes together, and keeps what they show in the address and in the browser's history.
//
// The address names a view, a unit or a channel, and a line: #v2-L7, #u12-L7, #c30-L7 or #L7. The
// cycle and the channels of the waveform follow, as in #c30-L7&cycle=17&waves=30,31.

import { Drawing } from "./drawing.js";
import { numberOf, Player } from "./player.js";
import { Recording } from "./recording.js";

const mostWaves = 6;
const betweenWrites = 120; // ms; browsers refuse to change their history much more often

class Page {
  constructor(data) {
    this.recording = new Recording(data);
    this.player = new Player(this.recording);
    this.drawing = new Drawing((picture) => this.player.attach(picture));
    [this.main, this.source] = ["main", "aside"].map((name) => document.querySelector(name));
    this.panes = [this.main, this.drawing.canvas, this.source];
    this.folds = [...document.querySelectorAll("details")];
    this.place = "";
  }

  // Marks what the place names. If it `moves`, that also comes into sight.
  mark(moves) {
    const { drawing, player, recording, source } = this;
    const [, kind, digits, line] = /^(?:([vuc])(\d+))?-?(?:L(\d+))?$/.exec(this.place) ?? [];
    const number = Number(digits);
    for (const element of document.querySelectorAll(".picked")) element.classList.remove("picked");
    const row = document.getElementById(`L${line}`);
    row?.classList.add("picked");

    const exists = { u: recording.units, c: recording.channels }[kind]?.[number];
    const element = exists && drawing.find(kind + number);
    element?.classList.add("picked");
    player.picked = exists && { kind, number, isDrawn: Boolean(element) };
    if (moves && exists && kind === "c" && !player.waves.includes(number))
      player.waves = [...player.waves, number].slice(-mostWaves);
    player.goTo(player.cycle);
    if (!moves) return;

    if (row) source.scrollTo(0, row.offsetTop - (source.clientHeight - row.offsetHeight) / 2);
    if (kind === "v") drawing.open(number);
    if (element) drawing.show(element);
    const section = !kind && !row && document.getElementById(this.place);
    if (section) Object.assign(section, { open: true }).scrollIntoView();
  }

  write(method) {
    const { drawing, player } = this;
    const cycle = this.recording.has(player.cycle) ? `cycle=${player.cycle}` : "";
    const waves = player.waves.length ? `waves=${player.waves}` : "";
    const hash = `#${[this.place, cycle, waves].filter(Boolean).join("&")}`;
    const scrolled = this.panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
    const state = { hash, view: drawing.index, zoom: drawing.zoom, scrolled, open: this.folds.map((fold) => fold.open) };
    try {
      history[method](state, "", location.href.split("#")[0] + hash);
    } catch {
      // A notebook's frame may have no history of its own.
    }
  }

  // The first change of a row is written at once, and the last when its time has come.
  remember() {
    this.isDue = Boolean(this.timer);
    if (this.isDue) return;
    this.write("replaceState");
    this.timer = setTimeout(() => {
      this.timer = null;
      if (this.isDue) this.remember();
    }, betweenWrites);
  }

  visit(place) {
    const { canvas } = this.drawing;
    const wasInDrawing = document.getElementById("drawing").contains(document.activeElement);
    const isNew = place !== this.place;
    this.write("replaceState");
    this.place = place;
    this.mark(true);
    this.write(isNew ? "pushState" : "replaceState");
    if (wasInDrawing && !place.startsWith("v"))
      (canvas.querySelector(".node.picked a") ?? canvas).focus({ preventScroll: true });
  }

  arrive(state) {
    const { drawing, player } = this;
    const words = location.hash.slice(1).split("&");
    const asked = new URLSearchParams(words.join("&"));
    this.place = words[0].includes("=") ? "" : words[0];
    const cycle = Number.parseInt(asked.get("cycle"), 10);
    player.cycle = Number.isNaN(cycle) ? player.cycle : cycle;
    const waves = (asked.get("waves") ?? "").split(",").map((word) => Number.parseInt(word, 10));
    player.waves = waves.filter((number) => this.recording.channels[number]);
    if (state?.hash !== location.hash) {
      drawing.open(0);
      this.mark(true);
      return;
    }
    for (const [i, fold] of this.folds.entries()) fold.open = state.open[i];
    drawing.draw(state.view, state.zoom);
    this.mark(false);
    drawing.draw(state.view, state.zoom); // the waveform has changed the size of the canvas
    for (const [i, pane] of this.panes.entries()) pane.scrollTo(...state.scrolled[i]);
  }

  step(cycle) {
    this.player.goTo(cycle);
    this.remember();
  }

  click(event) {
    const { player, recording } = this;
    const [link, edge, cell, drop] = ["a", ".edge", "[data-cycle]", "[data-drop]"].map((kind) => event.target.closest(kind));
    const href = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
    if (href && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      this.visit(href.slice(1));
    } else if (edge) {
      this.visit(`c${numberOf(edge)}-L${recording.units[recording.channels[numberOf(edge)].from].line}`);
    } else if (cell || drop) {
      player.waves = player.waves.filter((number) => number !== Number(drop?.dataset.drop));
      this.step(Number(cell?.dataset.cycle ?? player.cycle));
    }
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const cycles = { ",": -1, ".": 1, "<": -10, ">": 10 }[event.key];
    if (cycles) {
      this.step(this.player.cycle + cycles);
    } else if (event.key === "Enter" && event.target.matches("svg a")) {
      this.click(event); // Firefox makes no click of it
    } else if (event.key === "p" || event.key === "F6") {
      const now = this.panes.findIndex((pane) => pane.closest("body > *").contains(document.activeElement));
      this.panes[(now + 1) % this.panes.length].focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  listen() {
    const { drawing, player } = this;
    addEventListener("click", (event) => this.click(event));
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("popstate", (event) => this.arrive(event.state));
    for (const name of ["scroll", "toggle", "keyup", "pointerup"]) addEventListener(name, () => this.remember(), true);
    addEventListener("beforeunload", () => this.write("replaceState"));
    drawing.chooser.onchange = () => this.visit(`v${drawing.chooser.selectedIndex}`);
    player.slider.oninput = () => this.step(Number(player.slider.value));
    for (const button of document.querySelectorAll("#player button"))
      button.onclick = () => this.step(player.cycle + Number(button.value));

    let closed = [];
    addEventListener("beforeprint", () => {
      closed = this.folds.filter((fold) => !fold.open);
      for (const fold of closed) fold.open = true;
    });
    addEventListener("afterprint", () => {
      for (const fold of closed) fold.open = false;
    });
  }
}

export function start(data) {
  const page = new Page(data);
  page.arrive(history.state);
  page.listen();
}
